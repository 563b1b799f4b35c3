"""krm renders each real package as kpt does.

kpt runs the Go function at the pinned version if KRM_PEERS has it as NAME-TAG, and otherwise our binary.
"""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import given, load, load_all, name_and_tag, read_files, run, steps_of, write_documents

CORPUS = given("KRM_CORPUS")
PACKAGES = [str(path.parent.relative_to(CORPUS)) for path in sorted(CORPUS.rglob("Kptfile"))]
USAGE_ANNOTATION = "cnrm.cloud.google.com/blueprint"


def has_steps(package):
    return any(steps_of(load(path.read_text())) for path in (CORPUS / package).rglob("Kptfile"))


def is_built_in(package):
    return "container" not in run("krm", "render", "--plan", CORPUS / package).stdout


def copy(package, folder):
    shutil.copytree(CORPUS / package, folder, copy_function=shutil.copyfile)
    return folder


def command_for(image):
    name, tag = name_and_tag(image)
    peer = Path(os.environ.get("KRM_PEERS", "absent"), f"{name}-{tag}")
    ours = "generate-configmap" if name == "gen-configmap-fn" else name
    return str(peer) if peer.is_file() else f"{ours} --as-tag {tag}"


def change_inputs(folder):
    """Gives the package another name and namespace, and each setter that is text another value."""
    for kptfile in folder.rglob("Kptfile"):
        steps = [step for step in steps_of(load(kptfile.read_text())) if "apply-setters" in step["image"]]
        for path in {kptfile.parent / step["configPath"] for step in steps if "configPath" in step}:
            config = load(path.read_text())
            config["data"] = {key: re.sub("^[a-z]", "x", str(value)) for key, value in config["data"].items()}
            write_documents(path, [config])
    for path in folder.rglob("package-context.yaml"):
        path.write_text(re.sub(r"(?m)^(data:\n(?:  .*\n)*?  name: ).*", r"\1edge-07", path.read_text()))


def data(folder):
    files = {name: load_all(text) for name, text in read_files(folder).items() if re.search(r"Kptfile$|\.ya?ml$", name)}
    for item in (item for items in files.values() for item in items):
        item.pop("pipeline", None)
        annotations = item.get("metadata", {}).pop("annotations", None) or {}
        if annotations := {key: value for key, value in annotations.items() if key != USAGE_ANNOTATION}:
            item["metadata"]["annotations"] = annotations
    return files


@pytest.mark.parametrize("package", [package for package in PACKAGES if not has_steps(package)])
def test_an_empty_pipeline_changes_no_byte(tmp_path, package):
    run("krm", "render", copy(package, tmp_path / "p"))
    assert read_files(tmp_path / "p") == read_files(CORPUS / package)


@pytest.mark.parametrize("is_changed", [False, True])
@pytest.mark.parametrize("package", list(filter(is_built_in, filter(has_steps, PACKAGES))))
def test_the_data_is_kpts(tmp_path, package, is_changed):
    ours, theirs = copy(package, tmp_path / "a/p"), copy(package, tmp_path / "b/p")
    for folder in (ours, theirs) if is_changed else ():
        change_inputs(folder)
    for path in theirs.rglob("Kptfile"):
        path.write_text(re.sub(r"image: *(\S+)", lambda found: f"exec: {command_for(found[1])}", path.read_text()))
    run("krm", "render", ours)
    run("kpt", "fn", "render", "--allow-exec", theirs)
    assert data(ours) == data(theirs)
