"""krm under the programs that deliver resources: kubectl, kpt, kustomize and helm."""

import os
import shutil

import pytest
from support import BIN, ROOT, dump_all, load, load_all, read_files, run, write_files

CRD = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tills.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Till, plural: tills}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
"""


@pytest.fixture
def engine_links(tmp_path):
    """An environment in which `docker` and `podman` are krm."""
    (tmp_path / "links").mkdir()
    for engine in ("docker", "podman"):
        (tmp_path / "links" / engine).symlink_to(BIN / "krm")
    return {"PATH": os.pathsep.join([str(tmp_path / "links"), str(BIN), os.environ["PATH"]])}


def test_an_api_server_accepts_what_argo_cds_plugin_prints(tmp_path, api_server):
    shutil.copytree(ROOT / "examples/shop", tmp_path / "p")
    [namespace] = {
        item["metadata"]["namespace"] for item in load_all(run("krm", "render", tmp_path / "p", "--for-apply").stdout)
    }
    own_namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}
    write_files(tmp_path / "p", {"y.yaml": CRD, "z.yaml": dump_all([own_namespace])})
    before = read_files(tmp_path / "p")

    plugin = load(load((ROOT / "deploy/argocd/plugin.yaml").read_text())["data"]["plugin.yaml"])
    printed = run("krm", *plugin["spec"]["generate"]["args"], cwd=tmp_path / "p").stdout
    assert [item["kind"] for item in load_all(printed)[:2]] == ["Namespace", "CustomResourceDefinition"]
    applied = api_server.kubectl("apply", "--filename=-", stdin=printed)
    assert applied.returncode == 0, applied.stderr
    assert applied.stdout.count(" created") == len(load_all(printed))
    assert read_files(tmp_path / "p") == before


def test_argo_cds_sidecar_finds_helm(tmp_path):
    """Plays the pod, with a folder for each volume."""
    pod = load((ROOT / "deploy/argocd/repo-server-patch.yaml").read_text())["spec"]["template"]["spec"]
    [copier], [sidecar] = pod["initContainers"], pod["containers"]
    [written] = copier["volumeMounts"]
    [read] = (mount for mount in sidecar["volumeMounts"] if mount["name"] == written["name"])
    assert {"name": written["name"], "emptyDir": {}} in pod["volumes"]

    volume = tmp_path / "volume"
    volume.mkdir()
    program, _, target = copier["command"]
    run(program, shutil.which("helm3"), target.replace(written["mountPath"], str(volume)))
    [path] = (each["value"] for each in sidecar["env"] if each["name"] == "PATH")
    assert read["mountPath"] in path.split(":")

    shutil.copytree(ROOT / "examples/render-helm-chart", tmp_path / "p")
    plugin = load(load((ROOT / "deploy/argocd/plugin.yaml").read_text())["data"]["plugin.yaml"])
    command = [BIN / "krm", *plugin["spec"]["generate"]["args"]]
    assert run(*command, cwd=tmp_path / "p", env={"PATH": str(tmp_path)}, check=False).returncode == 1
    printed = run(*command, cwd=tmp_path / "p", env={"PATH": str(volume)}).stdout
    assert [item["kind"] for item in load_all(printed)] == ["ConfigMap"]


@pytest.mark.parametrize("engine", ["docker", "podman"])
def test_kpt_renders_an_unedited_kptfile_through_the_link(tmp_path, engine_links, engine):
    for name in ("kpt/shop", "krm/shop"):
        shutil.copytree(ROOT / "examples/shop", tmp_path / name)
    environment = {**engine_links, "KPT_FN_RUNTIME": engine, "KRM_FN_RUNTIME": engine}
    run("kpt", "fn", "render", tmp_path / "kpt/shop", env=environment)
    run("krm", "render", tmp_path / "krm/shop")
    theirs, ours = (load_all((tmp_path / host / "shop/web.yaml").read_text()) for host in ("kpt", "krm"))
    assert theirs == ours != load_all((ROOT / "examples/shop/web.yaml").read_text())

    failed = run("kpt", "fn", "eval", tmp_path / "kpt/shop", "-i", "set-namespace:v0.3", env=environment, check=False)
    assert failed.returncode == 1 and "is a link to krm" in failed.stderr


def test_kustomize_runs_a_catalog_image_through_the_link(tmp_path, engine_links):
    shutil.copytree(ROOT / "examples/kustomize", tmp_path / "k")
    config = (tmp_path / "k/move.yaml").read_text().replace("exec:", "container:")
    image = "image: gcr.io/kpt-fn/set-namespace:v0.4.1"
    write_files(tmp_path / "k", {"move.yaml": config.replace("path: ./set-namespace", image)})
    built = run("kubectl", "kustomize", "--enable-alpha-plugins", tmp_path / "k", env=engine_links)
    assert load(built.stdout)["metadata"]["namespace"] == "shop"


def test_kpts_source_and_krms_sink_keep_wide_lists(tmp_path):
    pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n"
    pod += "    - name: a\n      args:\n        - b\n"
    write_files(tmp_path, {"p/a.yaml": pod})
    pipes = "kpt fn source p | krm sink ours; krm source p | krm eval - --exec cat | kpt fn sink theirs"
    run("bash", "-eo", "pipefail", "-c", pipes, cwd=tmp_path)
    assert read_files(tmp_path / "ours") == read_files(tmp_path / "theirs") == {"a.yaml": pod}


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_helm_uses_krm_eval_as_a_post_renderer(tmp_path, helm):
    environment = {f"HELM_{name}_HOME": str(tmp_path / name) for name in ("CACHE", "CONFIG", "DATA")}
    environment["KUBECONFIG"] = os.devnull
    run(helm, "create", tmp_path / "chart", env=environment)
    if helm == "helm4":
        run(helm, "plugin", "install", ROOT / "deploy/helm-post-renderer", env=environment)
    words = ["eval", "-", "--output=unwrap", "--quiet", "--image=set-annotations:v0.1", "--", "team=shop"]
    flags = ["--post-renderer=krm", *(f"--post-renderer-args={word}" for word in words)]
    items = load_all(run(helm, "template", tmp_path / "chart", "--skip-tests", *flags, env=environment).stdout)
    assert len(items) >= 3 and all(item["metadata"]["annotations"] == {"team": "shop"} for item in items)


def test_a_function_sits_between_helm_and_kubectl(tmp_path, api_server):
    run("helm4", "create", tmp_path / "chart")
    pipe = "helm4 template chart --skip-tests | set-labels - -o unwrap team=shop"
    printed = run("bash", "-o", "pipefail", "-c", pipe, cwd=tmp_path, env={"KUBECONFIG": os.devnull}).stdout
    assert all(item["metadata"]["labels"]["team"] == "shop" for item in load_all(printed))
    applied = api_server.kubectl("apply", "--dry-run=server", "--filename=-", stdin=printed)
    assert applied.returncode == 0, applied.stderr
