"""The guide to environments works as written, and the example gives what kustomize gives."""

import re

import pytest
from support import ROOT, dump_all, load, load_all, read_files, run, write_files

EXAMPLE = ROOT / "examples/environments"
COMMAND = re.compile(r"^\$ (.*<<'?EOF.*\n(?:.*\n)*?EOF|.*)\n((?:(?!\$ ).*\n)*)", re.M)


def test_the_guide(tmp_path, api_server):
    git = {f"GIT_{role}_{part}": "tides@example.org" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    blocks = re.findall(r"^```console\n(.*?)^```", (ROOT / "docs/environments.md").read_text(), re.M | re.S)
    for command, shown in COMMAND.findall("".join(blocks)):
        folder = tmp_path / "shop" if (tmp_path / "shop").exists() else tmp_path
        if command.startswith("kubectl"):
            done = api_server.kubectl(*command.replace("../", f"{tmp_path}/").split()[1:])
        else:
            done = run("bash", "-c", f"exec 2>&1; {command}", cwd=folder, check=False, env=git)
        assert (done.returncode != 0) == ("# fails" in command), f"{command}\n{done.stdout}{done.stderr}"
        pieces = [re.escape(piece.strip()) for line in shown.splitlines() for piece in line.split("...")]
        assert re.search(".*?".join(filter(None, pieces)), done.stdout, re.S), f"{command}\n{done.stdout}"
    assert run("git", "status", "--short", cwd=tmp_path / "shop").stdout == ""
    assert '"name":"proxy"' in api_server.kubectl("get", "--raw", "/apis/apps/v1/namespaces/prod/deployments").stdout
    api_server.kubectl("delete", "-f", str(tmp_path / "prod.yaml"))


def test_the_example_is_rendered():
    run("krm", "render", "--recursive", "--check", "--strict", "--root", EXAMPLE, EXAMPLE)


def by_identity(resources):
    for resource in resources:
        annotations = resource["metadata"].pop("annotations", {})
        assert annotations.keys() <= {"fn.kpt.dev/generated-by"}
    return {(resource["kind"], resource["metadata"]["name"]): resource for resource in resources}


@pytest.mark.parametrize("name", ["dev", "staging", "prod"])
def test_an_environment_is_what_kustomize_builds_and_a_cluster_takes_it(tmp_path, api_server, name):
    files = read_files(EXAMPLE)
    patches = load(files.get(f"{name}/patches.yaml", "patches: []"))["patches"]
    identity = {"kind": "Deployment", "metadata": {"name": "web"}}
    values = load(files[f"{name}/cache.yaml"])["helmCharts"][0]["templateOptions"]["values"]
    generator = load(files["base/settings.yaml"])["configMapGenerator"]
    overlay = {
        "resources": ["../base", "chart.yaml"],
        "namespace": name,
        "labels": [{"pairs": load(files["common/labels.yaml"])["labels"]}],
        "patches": [entry | {"patch": dump_all([identity | entry["patch"]])} for entry in patches],
    }
    chart = run(
        "helm", "template", "cache", EXAMPLE / "charts/cache", "-f", "-", stdin=dump_all([values["valuesInline"]])
    )
    write_files(
        tmp_path,
        {
            "base/web.yaml": re.sub(r"name: web-\w{10}", "name: web", files["base/web.yaml"]),
            "base/web.env": files["base/web.env"],
            "base/kustomization.yaml": dump_all([{"resources": ["web.yaml"], "configMapGenerator": generator}]),
            "overlay/chart.yaml": chart.stdout,
            "overlay/kustomization.yaml": dump_all([overlay]),
        },
    )
    theirs = load_all(run("kustomize", "build", tmp_path / "overlay").stdout)
    ours = load_all(run("krm", "render", "--for-apply", "--root", EXAMPLE, EXAMPLE / name).stdout)
    api_server.ensure_namespace(name)
    for resource in ours:
        answer = api_server.dry_run(resource)
        assert answer.accepted, answer.message
    assert len(ours) == 4
    assert by_identity(ours) == by_identity(theirs)
