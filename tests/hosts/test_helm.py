"""render-helm-chart in `krm render`, under both major versions of the real helm."""

import base64
import http.server
import json
import os
import shutil
import threading
from pathlib import Path

import pytest
from support import BIN, ROOT, dump_all, load, load_all, read_files, run, write_files

LOCAL = {"config.kubernetes.io/local-config": "true"}
PASSWORD = "low-tide-at-noon"
PRINTS_VALUES = "apiVersion: v1\nkind: Values\nmetadata: {name: all}\nspec: {{ toJson .Values }}\n"


class Package:
    """A package with a chart from `helm create`. Its `helm` notes the arguments of each call."""

    def __init__(self, folder, helm):
        self.helm, self.tools, self.folder = shutil.which(helm), folder / "tools", folder / "package"
        assert self.helm, f"{helm} is missing: see docs/testing.md"
        self.use_helm(f'exec {self.helm} "$@"')
        write_files(self.folder, {".krmignore": "charts/\n", "charts/empty.yaml": "# No values.\n"})
        run(self.helm, "create", self.folder / "charts/web")

    def use_helm(self, script):
        write_files(self.tools, {"helm": f'#!/bin/sh\necho "$@" >>{self.tools}/calls\n{script}\n'})
        (self.tools / "helm").chmod(0o755)

    def configure(self, args=None, options=None, later=(), below="", **top):
        chart = {"chartArgs": {"name": "web", **(args or {})}, "templateOptions": options or {}}
        config = {"helmGlobals": {"chartHome": "charts"}, "helmCharts": [chart], **top}
        steps = [{"image": "render-helm-chart:v0.3.0", "configPath": "config.yaml"}, *later]
        documents = {
            "config.yaml": {"apiVersion": "fn.kpt.dev/v1alpha1", "kind": "RenderHelmChart", **config},
            "Kptfile": {"apiVersion": "kpt.dev/v1", "kind": "Kptfile", "pipeline": {"mutators": steps}},
        }
        metadata = {"metadata": {"name": "web", "annotations": LOCAL}}
        write_files(self.folder / below, {name: dump_all([each | metadata]) for name, each in documents.items()})

    def render(self, *flags, check=True):
        env = {"PATH": f"{self.tools}:{os.environ['PATH']}", "KRM_FN_RUNTIME": "podman", "HELM_NAMESPACE": "mine"}
        return run(BIN / "krm", "render", self.folder, *flags, env=env, check=check)

    def resources(self):
        texts = [text for name, text in read_files(self.folder).items() if not name.startswith(("charts/", "."))]
        found = [each for text in texts for each in load_all(text)]
        return by_kind(each for each in found if each["metadata"].get("annotations") != LOCAL)

    def assert_settled(self):
        before = read_files(self.folder)
        self.render("--strict")
        assert read_files(self.folder) == before


def by_kind(resources):
    resources = list(resources)
    assert len({each["kind"] for each in resources}) == len(resources)
    return {each["kind"]: each for each in resources}


@pytest.fixture(params=["helm3", "helm4"])
def package(request, tmp_path):
    return Package(tmp_path, request.param)


@pytest.fixture
def repository(tmp_path):
    """Serves a folder on loopback. Only the files in `public/` need no password."""
    folder, served = tmp_path / "repository", []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            login = "Basic " + base64.b64encode(f"ops:{PASSWORD}".encode()).decode()
            if not self.path.startswith("/public/") and self.headers["Authorization"] != login:
                return self.send_error(401)
            served.append(self.path)
            super().do_GET()

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), lambda *each: Handler(*each, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield folder, f"http://127.0.0.1:{server.server_port}", served
    server.shutdown()
    server.server_close()


def add_login(package, password):
    data = {"data": {"username": "b3Bz"}, "stringData": {"password": password}}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login", "annotations": LOCAL}, **data}
    write_files(package.folder, {"login.yaml": dump_all([secret])})
    return {"kind": "Secret", "name": "login"}


def test_a_new_chart_gives_the_data_of_helm_template(package):
    package.configure(options={"releaseName": "shop", "values": {"valuesInline": {"replicaCount": 3}}})
    package.render("--strict")
    printed = run(package.helm, "template", "shop", package.folder / "charts/web", "--set", "replicaCount=3")
    resources = package.resources()
    for each in resources.values():
        assert each["metadata"].pop("annotations").keys() == {"fn.kpt.dev/generated-by"}
    assert resources == by_kind(each for each in load_all(printed.stdout) if each["kind"] != "Pod")
    assert (package.folder / "service_shop-web.yaml").read_text().startswith("# Source: web/templates/service.yaml")
    package.assert_settled()


def test_the_options_reach_the_templates(package):
    facts = '["{{ .Release.Name }}", "{{ .Release.Namespace }}", "{{ .Capabilities.KubeVersion }}", '
    facts += '{{ .Capabilities.APIVersions.Has "a.example/v1" }}]'
    crd = "{apiVersion: v1, kind: Definition, metadata: {name: kilns}}"
    template = PRINTS_VALUES.replace("{{ toJson .Values }}", facts)
    write_files(package.folder / "charts/web", {"templates/facts.yaml": template, "crds/kiln.yaml": crd})
    options = {"kubeVersion": "1.30.0", "apiVersions": ["a.example/v1"], "includeCRDs": "true", "skipTests": True}
    package.configure(options={"nameTemplate": '{{ lower "SHOP" }}', **options})
    package.render("--strict")
    resources = package.resources()
    assert resources["Values"]["spec"] == ["shop", "default", "v1.30.0", True]
    assert "Definition" in resources and "Pod" not in resources


def test_existing_resources_stay_until_the_function_owns_them(package):
    package.configure(ownOutput=False)
    package.render()
    values = {"values": {"valuesInline": {"replicaCount": 3}}}
    package.configure(options=values, ownOutput=False)
    assert "kept 1 existing resource(s)" in package.render().stderr
    assert package.resources()["Deployment"]["spec"]["replicas"] == 1

    later = [{"image": "set-namespace:v0.4.1", "configMap": {"namespace": "shop"}}]
    package.configure(options=values, later=later, ownOutput=True)
    package.render("--strict")
    assert package.resources()["Deployment"]["spec"]["replicas"] == 3
    package.assert_settled()

    (package.folder / "charts/web/templates/serviceaccount.yaml").unlink()
    package.render("--allow", "broken-link")
    assert package.resources().keys() == {"Deployment", "Service"}


def test_a_resource_written_by_hand_is_not_taken_over(package):
    service = "{apiVersion: v1, kind: Service, metadata: {name: release-name-web}}"
    write_files(package.folder, {"mine.yaml": service})
    package.configure(ownOutput=True)
    assert "it did not come from the chart" in package.render(check=False).stderr


def test_a_resource_that_a_later_step_moves_is_not_added_twice(package):
    package.configure(later=[{"image": "set-namespace:v0.4.1", "configMap": {"namespace": "shop"}}])
    package.render("--strict")
    package.assert_settled()


@pytest.mark.parametrize("owns", [False, True])
def test_lists_and_resources_without_names(package, owns):
    jobs = [{"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": "a-"}, "n": n} for n in (1, 2)]
    both = json.dumps({"apiVersion": "v1", "kind": "List", "items": jobs})
    write_files(package.folder / "charts/web/templates", {"jobs.yaml": both, "none.yaml": "# Nothing.\n"})
    package.configure(ownOutput=owns)
    package.render()
    assert [job["n"] for job in load_all((package.folder / "job_a-.yaml").read_text())] == [1, 2]
    package.assert_settled()


@pytest.mark.parametrize(
    ("mode", "expected", "warning"),
    [
        ("override", {"a": "inline", "b": "first", "c": True, "d": {"x": 1, "y": 2}}, "for `b`, `c`;"),
        ("merge", {"a": "first", "b": "second", "c": True, "d": {"x": 1, "y": 2}, "e": "default"}, "value of `c`"),
        ("helm", {"a": "inline", "b": "second", "c": False, "d": {"x": 1, "y": 2}}, ""),
        ("replace", {"a": "inline"}, "have no effect"),
    ],
)
def test_the_modes_of_merging(package, mode, expected, warning):
    files = {
        "plain/Chart.yaml": "{apiVersion: v2, name: plain, version: 1.0.0}",
        "plain/values.yaml": "e: default",
        "plain/templates/values.yaml": PRINTS_VALUES,
        "1.yaml": "a: &one first\nb: *one\nc: yes\nd: {x: 1}\n",
        "2.yaml": "\ufeffb: &one second\r\nc: false\r\nd: {'y': 2}\r\n",
    }
    write_files(package.folder / "charts", files)
    names = ["charts/1.yaml", "charts/2.yaml", "charts/empty.yaml"]
    values = {"valuesFiles": names, "valuesInline": {"a": "inline", "e": None}, "valuesMerge": mode}
    package.configure({"name": "plain"}, {"values": values})
    assert package.render(check=False).returncode == (mode == "merge")
    assert warning in package.render("--allow", "bad-value").stderr
    assert package.resources()["Values"]["spec"] == expected


def test_a_chart_is_pulled_once_and_the_password_shows_nowhere(package, repository):
    folder, url, served = repository
    run(package.helm, "package", package.folder / "charts/web", "--destination", folder)
    run(package.helm, "repo", "index", folder)
    shutil.rmtree(package.folder / "charts/web")
    package.configure({"repo": url, "version": "0.1.0", "auth": add_login(package, "not-" + PASSWORD)})
    assert "--allow-network" in package.render(check=False).stderr
    assert not (package.tools / "calls").exists()
    refused = package.render("--allow-network", check=False)
    assert "401" in refused.stderr

    add_login(package, PASSWORD)
    done = package.render("--allow-network")
    assert served.count("/web-0.1.0.tgz") == 1
    assert "Deployment" in package.resources() and not (package.folder / "charts/web").exists()
    assert PASSWORD not in refused.stderr + done.stderr + done.stdout + (package.tools / "calls").read_text()


def test_values_from_a_url(package, repository):
    folder, url, _ = repository
    write_files(folder, {"public/a,b.yaml": "replicaCount: 4"})
    package.configure(options={"values": {"valuesFiles": [f"{url}/public/missing.yaml"]}})
    assert "404" in package.render("--allow-network", check=False).stderr
    package.configure(options={"values": {"valuesFiles": [f"{url}/public/a,b.yaml"]}})
    package.render("--allow-network")
    assert package.resources()["Deployment"]["spec"]["replicas"] == 4


def test_a_subpackage_may_use_a_chart_of_the_top_package(package):
    package.configure(helmCharts=[])
    package.configure({"version": "9.0.0"}, below="shop", helmGlobals={"chartHome": "../charts"})
    assert "asks for version 9.0.0" in package.render(check=False).stderr
    package.render("--allow", "bad-value")
    assert (package.folder / "shop/service_release-name-web.yaml").exists()
    alone = run("krm", "render", package.folder / "shop", check=False)
    assert "leads outside the package" in alone.stderr


def test_oci_logs_in_and_out(tmp_path):
    package = Package(tmp_path, "helm4")
    package.use_helm("case $1 in version) echo v4.0.0 ;; pull) exit 1 ;; registry) cat >&2 ;; esac")
    package.configure({"name": "db", "repo": "oci://registry.invalid/charts", "auth": add_login(package, PASSWORD)})
    done = package.render("--allow-network", check=False)
    assert "`helm pull` failed" in done.stderr and PASSWORD not in done.stderr
    assert (package.tools / "calls").read_text().splitlines()[1:] == [
        "registry login registry.invalid --username ops --password-stdin",
        "pull oci://registry.invalid/charts/db --untar --untardir pulled",
        "registry logout registry.invalid",
    ]


def test_helm_ends_with_the_step(tmp_path):
    package = Package(tmp_path, "helm4")
    package.use_helm(f"echo $$ >{tmp_path}/pid; exec sleep 30")
    package.configure()
    assert package.render("--timeout", "1", check=False).returncode == 1
    assert not Path("/proc", (tmp_path / "pid").read_text().strip()).exists()


def test_the_example_renders_and_says_how_to_get_helm(tmp_path):
    folder = shutil.copytree(ROOT / "examples/render-helm-chart", tmp_path / "example")
    assert "install helm 3 or 4" in run("krm", "render", folder, env={"PATH": str(BIN)}, check=False).stderr
    run("krm", "render", folder)
    assert load((folder / "configmap_north-settings.yaml").read_text())["data"] == {"level": "high"}
    run("krm", "render", "--check", folder)


@pytest.mark.parametrize("name", ["owned", "unowned"])
def test_what_an_older_release_rendered_loses_no_data(tmp_path, name):
    folder = shutil.copytree(ROOT / "tests/hosts/rendered-by-1d438d0" / name, tmp_path / "p")
    output = folder / "configmap_north-settings.yaml"
    text = output.read_text()
    output.write_text(text + "  added: by hand\n")
    assert "data.added" in run("krm", "render", folder, check=False).stderr
    assert output.read_text().endswith("by hand\n")
    output.write_text(text)
    run("krm", "render", "--strict", folder)
    assert load(output.read_text())["data"] == load(text)["data"]


def test_no_output_goes_into_a_chart_that_is_named_like_the_namespace(tmp_path):
    package = Package(tmp_path, "helm4")
    (package.folder / "charts/web").rename(package.folder / "web")
    package.configure(options={"releaseName": "shop", "namespace": "web"}, helmGlobals={"chartHome": "."})
    package.render("--strict")
    assert (package.folder / "service_shop-web.yaml").exists()
    package.assert_settled()


def test_an_older_hook_for_deletion_must_be_decided_on(tmp_path):
    package = Package(tmp_path, "helm4")
    hook = "{apiVersion: batch/v1, kind: Job, metadata: {name: wipe, annotations: {helm.sh/hook: pre-delete}}}\n"
    write_files(package.folder, {"charts/web/templates/wipe.yaml": hook, "job_wipe.yaml": hook})
    package.configure()
    done = package.render(check=False)
    assert done.returncode == 1 and "job_wipe.yaml" in done.stderr
    package.configure(ownOutput=True)
    package.render("--strict")
    assert "Job" not in package.resources()


def test_a_resource_is_adopted_if_the_whole_render_leaves_its_data(tmp_path):
    package = Package(tmp_path, "helm4")
    mine = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: tides, labels: {team: one}}\n"
    template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: tides}}"
    write_files(package.folder, {"charts/web/templates/tides.yaml": template, "mine.yaml": mine})
    package.configure()
    assert "would change `metadata.labels.team`" in package.render(check=False).stderr
    package.configure(later=[{"image": "set-labels:v0.2", "configMap": {"team": "one"}}])
    package.render("--strict")
    assert "fn.kpt.dev/generated-by" in (package.folder / "mine.yaml").read_text()
