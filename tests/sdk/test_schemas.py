"""The published schemas accept every example, and refuse what is wrong."""

import json
import re

import pytest
import yaml
from jsonschema import Draft7Validator
from support import ROOT, load, load_all, run, steps_of

FUNCTIONS = {path.parent.name: json.loads(path.read_text()) for path in ROOT.glob("functions/*/schema.json")}
SCHEMAS = {**FUNCTIONS, "kptfile": json.loads((ROOT / "crates/krm-sdk/kptfile.schema.json").read_text())}

# These read only the items.
WITHOUT_CONFIG = {
    "admission-policy",
    "annotate-apply-time-mutations",
    "enable-gcp-services",
    "gatekeeper",
    "generate-folders",
    "list-setters",
    "remove-local-config-resources",
}


def kinds_of(schema):
    own = schema.get("properties", {}).get("kind", {}).get("enum", [])
    return own + [kind for branch in ("then", "else") if branch in schema for kind in kinds_of(schema[branch])]


BY_KIND = {kind: name for name, schema in SCHEMAS.items() for kind in kinds_of(schema) if kind != "ConfigMap"}


def faults(name, config):
    return [f"{error.json_path}: {error.message}" for error in Draft7Validator(SCHEMAS[name]).iter_errors(config)]


def texts():
    """Every YAML file of the examples, and every YAML block of the docs."""
    for path in ROOT.glob("examples/**/*"):
        # A chart's templates become YAML only when Helm renders them.
        if (path.suffix == ".yaml" or path.name == "Kptfile") and "templates" not in path.relative_to(ROOT).parts:
            yield path, path.read_text()
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("functions/*/README.md")]:
        for block in re.findall(r"^```yaml\n(.*?)^```", path.read_text(), re.M | re.S):
            yield path, block


def examples():
    """Each config with its file and the name of its schema."""
    for path, text in texts():
        try:
            documents = [document for document in load_all(text) if isinstance(document, dict)]
        except yaml.YAMLError:
            assert path.suffix == ".md", path
            continue
        for document in documents:
            if document.get("kind") in BY_KIND:
                yield path, BY_KIND[document["kind"]], document
            for step in steps_of(document) if document.get("kind") == "Kptfile" else []:
                name = step.get("image", "").rpartition("/")[2].partition(":")[0]
                if name in SCHEMAS and "configMap" in step:
                    yield path, name, {"apiVersion": "v1", "kind": "ConfigMap", "data": step["configMap"]}
                elif name in SCHEMAS and "configPath" in step and path.name == "Kptfile":
                    yield path, name, load((path.parent / step["configPath"]).read_text())
    for path in ROOT.glob("testdata/*/*/_fnconfig.yaml"):
        snapshot, config = (path.parent / "_expected.snap").read_text(), load(path.read_text())
        # Other cases are about a config that is wrong.
        if "# passes" in snapshot and "unknown field" not in snapshot and path.parts[-3] in SCHEMAS:
            yield path, BY_KIND.get(config.get("kind"), path.parts[-3]), config


def test_every_function_with_a_config_has_a_schema():
    assert {path.name for path in ROOT.glob("functions/*")} - set(FUNCTIONS) == WITHOUT_CONFIG


def test_every_example_config_is_valid():
    found = list(examples())
    assert [(path, fault) for path, name, config in found for fault in faults(name, config)] == []
    assert {name for _, name, _ in found} == set(SCHEMAS)
    print(f"{len(found)} configs")


@pytest.mark.parametrize("name", sorted(FUNCTIONS))
def test_a_binary_prints_its_published_schema(name):
    Draft7Validator.check_schema(SCHEMAS[name])
    assert json.loads(run("krm-patch" if name == "patch" else name, "--schema").stdout) == SCHEMAS[name]


@pytest.mark.parametrize(
    ("name", "config", "fault"),
    [
        ("set-labels", "{apiVersion: fn.kpt.dev/v1alpha1, kind: SetLabels, lables: {}}", "lables"),
        ("set-labels", "{apiVersion: fn.kpt.dev/v1alpha1, kind: SetLabels, labels: [a]}", "$.labels"),
        ("set-labels", "{apiVersion: fn.kpt.dev/v1alpha1, kind: SetImage}", "$.kind"),
        ("set-image", "{apiVersion: v1, kind: ConfigMap, data: {newtag: 1}}", "newtag"),
        ("render-hcl", "{apiVersion: fn.kpt.dev/v1alpha1, kind: RenderHcl}", "source"),
        ("search-replace", "{data: {by-vlaue: a}}", "by-vlaue"),
        ("apply-setters", "{data: [a]}", "$.data"),
        ("kubeconform", "{data: {strict: [a]}}", "$.data.strict"),
        ("starlark", "{apiVersion: fn.kpt.dev/v1alpha1, kind: StarlarkRun}", "source"),
        ("render-helm-chart", "{apiVersion: v1, kind: ConfigMap, data: {helmCharts: a}}", "helmCharts"),
        ("render-helm-chart", "{apiVersion: a/v1, kind: RenderHelmChart, chartHome: a}", "chartHome"),
        ("generate-configmap", "{apiVersion: a/v1, kind: GenConfigMap, data: {a: b}}", "$.data"),
        ("upsert-resource", "{kind: List, items: [{apiVersion: v1, kind: Pod, metadata: {}}]}", "name"),
        ("kptfile", "{apiVersion: kpt.dev/v1, kind: Kptfile, pipeline: {mutators: [{imgae: a}]}}", "imgae"),
    ],
)
def test_a_wrong_config_is_refused(name, config, fault):
    assert fault in "".join(faults(name, load(config)))
