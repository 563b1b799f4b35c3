"""Whole installations are moved, prefixed and labelled. No link may break in silence, and a cluster must accept them.

KRM_INSTALLS names a folder of stock manifests, with one folder for each installation.
"""

import copy
import functools
from pathlib import Path

import pytest
from link_checker import links
from support import dump_all, given, load, load_all, resource_list, run

STOCK = {path.name: sorted(path.glob("*.yaml")) for path in sorted(given("KRM_INSTALLS").iterdir()) if path.is_dir()}
INSTALLS = STOCK | {path.stem: [path] for path in sorted((Path(__file__).parent / "manifests").glob("*.yaml"))}
MOVE = ("set-namespace", "namespace=harbour")
PREFIX = ("ensure-name-substring", "prepend=qa-")
LABEL = ("set-labels", "team=tides")
RELABEL = ("set-labels", "app=shop", "app.kubernetes.io/part-of=shop")
STEPS = {"move": MOVE, "prefix": PREFIX, "label": LABEL, "relabel": RELABEL}

each_install = pytest.mark.parametrize("install", INSTALLS)
each_step = pytest.mark.parametrize("step", STEPS)


def members(documents):
    return [item for each in documents for item in (each["items"] if each["kind"].endswith("List") else [each])]


@functools.cache
def original(install):
    return members([document for path in INSTALLS[install] for document in load_all(path.read_text())])


@functools.cache
def original_links(install):
    return links(original(install))


@functools.cache
def output(install, step):
    function, *config = STEPS[step]
    text = run(function, *INSTALLS[install], *config).stdout
    parsed = load(text)
    return text, members(parsed["items"]), [each for each in parsed.get("results", []) if each["severity"] == "warning"]


def spell(path):
    """A field as our results write it."""
    steps = (f"[{key}]" if isinstance(key, int) else f'["{key}"]' if "." in key else f".{key}" for key in path)
    return "".join(steps).removeprefix(".")


def is_named(item, path, warnings):
    """Whether a warning about the resource names the field, or a field of the same map."""
    fields = [spell(path), spell((*path[:-1], "namespace"))]
    if path[-1] == "labelSelector":
        fields.append(spell((*path[:-1], "namespaces", 0)))
    for warning in warnings:
        about = warning.get("resourceRef", {})
        is_about_item = (about.get("kind"), about.get("name")) == (item["kind"], item["metadata"].get("name"))
        if is_about_item and any(field == warning["field"]["path"] or field in warning["message"] for field in fields):
            return True
    return False


def test_the_stock_installations_are_there():
    assert len(STOCK) >= 3


@each_install
def test_the_checker_sees_what_a_careless_rename_breaks(install):
    items = copy.deepcopy([item for item in original(install) if item["kind"] != "CustomResourceDefinition"])
    before = links(items)
    for item in items:
        item["metadata"]["name"] = "qa-" + item["metadata"].get("name", "")
    assert len(before - links(items)) >= 3


@each_install
@each_step
def test_no_link_breaks_in_silence(install, step):
    _, items, warnings = output(install, step)
    assert items != original(install)
    lost = original_links(install) - links(items)
    silent = [link for link in lost if not is_named(items[link.source], link.path, warnings)]
    assert [(items[link.source]["kind"], items[link.source]["metadata"], spell(link.path)) for link in silent] == []


@each_install
@each_step
def test_a_second_run_changes_nothing(install, step):
    first, _, _ = output(install, step)
    second = run(STEPS[step][0], stdin=first).stdout
    assert second.partition("\nresults:")[0].rstrip() == first.partition("\nresults:")[0].rstrip()


def definition_for(item):
    """A CRD that takes any fields, for a kind whose own CRD is not in the installation."""
    (group, _, version), plural = item["apiVersion"].partition("/"), item["kind"].lower() + "s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    approval = {"api-approved.kubernetes.io": "unapproved, for a test"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}", "annotations": approval},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": item["kind"], "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }


def refusal(api_server, item):
    """Why a cluster would not take a resource. It is empty if a cluster would."""
    answer = api_server.dry_run(item)
    if "is served" in answer.message:
        assert api_server.create(definition_for(item)).message == ""
        answer = api_server.dry_run(item)
    # The server has validated a resource by the time that it finds its name taken.
    return "" if answer.status == 409 else answer.message


@each_install
def test_a_cluster_accepts_the_result_as_it_accepts_the_original(api_server, install):
    text, _, _ = output(install, "move")
    for function, *config in (PREFIX, LABEL, RELABEL):
        text = run(function, "-", *config, stdin=text).stdout
    items = original(install) + members(load(text)["items"])
    for namespace in {item["metadata"].get("namespace", "default") for item in items}:
        api_server.ensure_namespace(namespace)
    assert [reason for item in items if (reason := refusal(api_server, item))] == []


@pytest.mark.parametrize("kind", ["StatefulSet", "Job"])
def test_a_cluster_accepts_an_update_that_was_labelled_with_the_opt_out(api_server, kind):
    pods = {"metadata": {"labels": {"app": "db"}}, "spec": {"containers": [{"name": "db", "image": "db"}]}}
    if kind == "Job":
        api_version, spec = "batch/v1", {"template": pods}
        pods["spec"]["restartPolicy"] = "Never"
    else:
        claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
        claims = [{"metadata": {"name": "data"}, "spec": claim}]
        api_version = "apps/v1"
        spec = {"selector": {"matchLabels": {"app": "db"}}, "template": pods, "volumeClaimTemplates": claims}
    item = {"apiVersion": api_version, "kind": kind, "metadata": {"name": "opt-out"}, "spec": spec}
    assert api_server.create(item).message == ""

    def update(options):
        config = {"apiVersion": "fn.kpt.dev/v1alpha1", "kind": "SetLabels", "labels": {"app": "new", "release": "r2"}}
        labelled = load(run("set-labels", stdin=resource_list([item], {**config, "options": options})).stdout)["items"]
        return api_server.kubectl("apply", "--dry-run=server", "-f", "-", stdin=dump_all(labelled))

    assert "is invalid" in update({}).stderr
    assert update({"setSelectorLabels": False}).returncode == 0
