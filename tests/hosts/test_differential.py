"""Seeded configs give the data that `kubectl kustomize` gives.

They stay clear of the differences in the functions' READMEs, and of what kustomize 5.5 lacks: `sourceValue`, patterns
in selectors, and documents inside strings.
"""

import base64
import os
import random

import pytest
from support import kustomize, load, load_all, resource_list, run

SEEDS = range(int(os.environ.get("KRM_ROUNDS", 150)))
WORDS = ["ash", "birch", "cedar", "x/y/z", "elm:1", "fir tree"]


def kiln(rng, number):
    def shelf(name):
        return {"name": name, "zone": rng.choice(WORDS), "heat": rng.randrange(9)}

    return {
        "apiVersion": rng.choice(["clay.example/v1", "clay.example/v2", "glass.example/v1"]),
        "kind": rng.choice(["Kiln", "Oven"]),
        "metadata": {
            "name": f"k{number}",
            "namespace": rng.choice(["north", "south"]),
            "labels": {"size": rng.choice("123"), rng.choice(["hot", "wet"]): "x"},
            "annotations": {"clay.example/by": rng.choice(WORDS[:2])},
        },
        "spec": {
            "zone": rng.choice(WORDS),
            "heat": rng.randrange(9),
            "door": shelf("door"),
            "shelves": [shelf(name) for name in ["top", "mid", "low"][: rng.randint(2, 3)]],
            "glazes": ["red", "blue"],
        },
    }


TEXTS = ["spec.zone", "spec.shelves.0.zone", "spec.shelves.[name=mid].zone", r"metadata.annotations.clay\.example/by"]
FIELDS = {
    "text": (
        [*TEXTS, "spec.shelves.-.zone", "metadata.annotations.[clay.example/by]", "metadata.name", "spec.absent"],
        [
            *TEXTS,
            "spec.shelves.*.zone",
            "spec.glazes.1",
            "spec.shelves.2.zone",
            "spec.shelves.[name=low].zone",
            "spec.a.b",
        ],
    ),
    "number": (["spec.heat", "spec.shelves.1.heat"], ["spec.heat", "spec.shelves.*.heat", "spec.door.name", "spec.n"]),
    "map": (["spec.door"], ["spec.door", "spec.spare"]),
}
SELECTORS = [
    {"kind": "Kiln"},
    {"group": "clay.example"},
    {"version": "v2"},
    {"name": "k1"},
    {"namespace": "north", "kind": "Oven"},
    {"labelSelector": "hot"},
    {"labelSelector": "size in (1,2), !wet"},
    {"labelSelector": "size>1", "kind": "Kiln"},
    {"annotationSelector": "clay.example/by!=ash"},
]


def replacement(rng, items):
    shape = rng.choice(["text", "text", "number", "map"])
    sources, targets = FIELDS[shape]
    source = {"name": rng.choice(items)["metadata"]["name"], "fieldPath": rng.choice(sources)}
    target = {
        "select": rng.choice(SELECTORS),
        # kustomize would read a source again after writing to it.
        "reject": [{"name": source["name"]}, *rng.sample(SELECTORS, rng.randint(0, 1))],
        "fieldPaths": rng.sample(targets, rng.randint(1, 2)),
        "options": {"create": rng.random() < 0.7},
    }
    if shape == "text" and rng.random() < 0.4:
        target["options"] |= {"delimiter": rng.choice("/:"), "index": rng.randint(-1, 3)}
        # Two paths can reach one field, where kustomize would add the part twice.
        del target["fieldPaths"][1:]
    if shape == "text" and rng.random() < 0.2:
        source["options"] = {"delimiter": "/", "index": rng.choice([0, 0, 1])}
    return {"source": source, "targets": [target]}


def assert_same(theirs, ours):
    assert (ours.returncode == 0) == (theirs.returncode == 0), ours.stderr + theirs.stderr
    if theirs.returncode:
        return
    items = load(ours.stdout)["items"]
    for metadata in (item["metadata"] for item in items):
        own = {key: value for key, value in metadata.pop("annotations", {}).items() if "clay" in key}
        metadata |= {"annotations": own} if own else {}
    assert items == load_all(theirs.stdout)


def config(kind, fields):
    return {"apiVersion": "fn.kpt.dev/v1alpha1", "kind": kind, "metadata": {"name": "config"}, **fields}


@pytest.mark.parametrize("seed", SEEDS)
def test_replacements(tmp_path, seed):
    rng = random.Random(seed)
    items = [kiln(rng, number) for number in range(5)]
    fields = {"replacements": [replacement(rng, items) for _ in range(rng.randint(1, 3))]}
    ours = run("apply-replacements", stdin=resource_list(items, config("ApplyReplacements", fields)), check=False)
    assert_same(kustomize(tmp_path, items, fields), ours)


def text(rng):
    pieces = ["a", "=", " ", '"', "'", "<&>", "é", "😀", "\\", "#", "true", "12", ": ", "\t", "\u2028"]
    return "".join(rng.choices(pieces, k=rng.randint(0, 4)))


def options(rng):
    choices = {
        "labels": {rng.choice(["a", "b"]): rng.choice(WORDS[:3])},
        "annotations": {"clay.example/by": rng.choice(WORDS)},
        "disableNameSuffixHash": True,
    }
    return {key: value for key, value in choices.items() if rng.random() < 0.25}


def entry(rng, name, files, **fields):
    number = len(files)
    lines = [rng.choice([f"E{n}={text(rng)}", f"  E{n}=x\r", "# remark", "", f"E{n}"]) for n in range(3)]
    files[f"{number}.env"] = "\n".join(lines).encode()
    files[f"conf/{number}.txt"] = f"{text(rng)}\n{text(rng)}".lstrip("\t").encode()
    files[f"{number}.bin"] = b"\xff" + rng.randbytes(rng.choice([2, 50, 51, 104, 200]))
    sources = {
        "literals": [f"L{n}={text(rng)}" for n in rng.sample(range(4), 2)],
        "files": rng.sample([f"conf/{number}.txt", f"again=./conf/{number}.txt", f"{number}.bin"], 2),
        "envs": [f"{number}.env"],
    }
    chosen = {key: value for key, value in sources.items() if rng.random() < 0.6}
    return {"name": name, **fields, **chosen, "options": options(rng)}


def referrer(rng, kind, namespace):
    def reference():
        return {"name": rng.choice(["one", "two", "other"])}

    container = {"env": [{"valueFrom": {"configMapKeyRef": reference()}}], "envFrom": [{"configMapRef": reference()}]}
    volumes = [{"configMap": reference()}, {"projected": {"sources": [{"configMap": reference()}]}}]
    body = {"spec": {rng.choice(["containers", "initContainers"]): [container], "volumes": volumes}}
    for key in {"Pod": [], "CronJob": ["template", "spec", "jobTemplate", "spec"]}.get(kind, ["template", "spec"]):
        body = {key: body}
    api_version = {"Pod": "v1", "Job": "batch/v1", "CronJob": "batch/v1"}.get(kind, "apps/v1")
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "r", **namespace}, **body}


@pytest.mark.parametrize("seed", SEEDS)
def test_generators(tmp_path, seed):
    rng = random.Random(seed)
    namespace, files = rng.choice([{}, {"namespace": "dock"}]), {}
    items = [referrer(rng, kind, namespace) for kind in ["Pod", "Deployment", "StatefulSet", "Job", "CronJob"]]
    entries = [entry(rng, name, files, **namespace) for name in ["one", "two"]]
    if rng.random() < 0.4:
        entries.append(entry(rng, "two", files, behavior=rng.choice(["merge", "replace"]), **namespace))
    fields = {"configMapGenerator": entries, "generatorOptions": options(rng)}
    contents = {"binaryContents": {path: base64.b64encode(content).decode() for path, content in files.items()}}
    ours = run("generate-configmap", stdin=resource_list(items, config("GenerateConfigMap", fields | contents)))
    assert_same(kustomize(tmp_path, items, fields, files), ours)
    assert load(run("generate-configmap", stdin=ours.stdout).stdout)["items"] == load(ours.stdout)["items"]
