"""On generated resources and patches, patch gives the data of kustomize and the order of kubectl.

KRM_PATCH_BATCHES says how many batches of 50 pairs to try.
"""

import json
import os
import random

import pytest
from support import dump_all, load, load_all, resource_list, run

BATCHES = range(int(os.environ.get("KRM_PATCH_BATCHES", "4")))
PAIRS = 50
NAMES = ["ash", "birch", "cedar", "elm"]


def some(rng, make, least=0):
    return [make(name) for name in rng.sample(NAMES, rng.randint(least, 3))]


def sparse(rng, **fields):
    return {key: value for key, value in fields.items() if value != [] and rng.random() < 0.6}


def pod_spec(rng):
    def container(name):
        return {"name": name, "image": rng.choice(NAMES)} | sparse(
            rng,
            args=rng.sample(NAMES, 2),
            env=some(rng, lambda name: {"name": name, "value": rng.choice(NAMES)}),
            ports=some(rng, lambda name: {"containerPort": 80 + NAMES.index(name), "protocol": "TCP", "name": name}),
            volumeMounts=some(rng, lambda name: {"mountPath": f"/{name}", "name": rng.choice(NAMES)}),
            resources={"limits": {rng.choice(["cpu", "memory"]): rng.choice(["1", "2"])}},
        )

    return {"containers": some(rng, container, least=1)} | sparse(
        rng,
        initContainers=some(rng, container),
        tolerations=some(rng, lambda name: {"key": name}),
        volumes=some(rng, lambda name: {"name": name, "configMap": {"name": rng.choice(NAMES)}}),
        nodeSelector={rng.choice(NAMES): rng.choice(NAMES), "zone": "a"},
    )


def deployment(rng, name):
    spec = {"replicas": rng.randint(1, 5), "template": {"spec": pod_spec(rng)}}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


def strategic(rng, item, has_directives=True):
    patch, old = deployment(rng, item["metadata"]["name"]), item["spec"]["template"]["spec"]
    pod = patch["spec"]["template"]["spec"]
    for key in sorted(old.keys() - {"containers"}) if has_directives else []:
        choice = rng.random()
        if choice < 0.15:
            pod[key] = None
        elif choice < 0.3 and key in ("volumes", "initContainers"):
            pod[key] = [{"name": rng.choice(old[key])["name"], "$patch": "delete"}]
        elif choice < 0.45 and key in ("volumes", "initContainers") and key in pod:
            pod[key].append({"$patch": "replace"})
        elif choice < 0.45 and key == "nodeSelector":
            pod[key] = {"$patch": "replace", "only": "this"}
    return patch


def operations(rng, item):
    pod, old = "/spec/template/spec", item["spec"]["template"]["spec"]
    index = rng.randrange(len(old["containers"]))
    choices = [
        {"op": "replace", "path": "/spec/replicas", "value": 9},
        {"op": "replace", "path": "/spec/paused", "value": True},
        {"op": "add", "path": f"{pod}/containers/{rng.choice(['-', index])}", "value": {"name": "new", "image": "a"}},
        {"op": "add", "path": f"{pod}/containers/{index}/workingDir", "value": "/a"},
        {"op": "replace", "path": f"{pod}/containers/-1/image", "value": "last"},
        {"op": "add", "path": "/metadata/labels", "value": {"a/b": "c"}},
        {"op": "copy", "from": "/metadata/name", "path": f"{pod}/hostname"},
        {"op": "move", "from": f"{pod}/containers/0/image", "path": f"{pod}/subdomain"},
        {"op": "test", "path": "/kind", "value": "Deployment"},
    ]
    choices += [{"op": "remove", "path": f"{pod}/{key}{rng.choice(['', '/0'])}"} for key in old if key == "volumes"]
    return rng.sample(choices, rng.randint(1, 3))


def patched(items, entries):
    config = {"apiVersion": "fn.kpt.dev/v1alpha1", "kind": "Patch", "patches": entries}
    output = load(run("krm-patch", stdin=resource_list(items, config)).stdout)["items"]
    for item in output:
        item["metadata"].pop("annotations", None)
    return {item["metadata"]["name"]: item for item in output}


def without_order(value):
    """kustomize moves each patched element to the front of its list."""
    if isinstance(value, dict):
        return {key: field if key in ("args", "tolerations") else without_order(field) for key, field in value.items()}
    if isinstance(value, list):
        return sorted(map(without_order, value), key=lambda element: json.dumps(element, sort_keys=True))
    return value


@pytest.mark.parametrize("batch", BATCHES)
def test_the_data_is_kustomizes(tmp_path, batch):
    rng = random.Random(batch)
    items = [deployment(rng, f"d{number}") for number in range(PAIRS)]
    patches = {item["metadata"]["name"]: rng.choice([strategic, strategic, operations])(rng, item) for item in items}
    entries = [{"target": {"name": name}, "patch": json.dumps(patch)} for name, patch in patches.items()]
    (tmp_path / "all.yaml").write_text(dump_all(items))
    (tmp_path / "kustomization.yaml").write_text(dump_all([{"resources": ["all.yaml"], "patches": entries}]))
    ours = patched(items, [entry | {"repeatable": False} for entry in entries])
    theirs = load_all(run("kustomize", "build", tmp_path).stdout)
    assert len(theirs) == PAIRS
    for item in theirs:
        name = item["metadata"]["name"]
        normal = without_order if isinstance(patches[name], dict) else lambda value: value
        assert normal(ours[name]) == normal(item), patches[name]


@pytest.mark.parametrize("batch", BATCHES)
def test_the_order_is_kubectls_and_a_second_run_keeps_it(tmp_path, batch):
    rng = random.Random(batch)
    items = [deployment(rng, f"d{number}") for number in range(PAIRS)]
    patch = {"spec": strategic(rng, items[0], has_directives=False)["spec"]}
    entries = [{"target": {"kind": "Deployment"}, "patch": patch}]
    (tmp_path / "all.yaml").write_text(dump_all(items))
    command = ["kubectl", "--server=http://127.0.0.1:1", "patch", "--local", "-f", tmp_path / "all.yaml", "-o", "yaml"]
    ours = patched(items, entries)
    # kubectl prints no `---` between the resources.
    theirs = run(*command, "-p", json.dumps(patch)).stdout.replace("\napiVersion:", "\n---\napiVersion:")
    assert list(ours.values()) == load_all(theirs)
    assert patched(list(ours.values()), entries) == ours
