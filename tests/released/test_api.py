"""The programs that the docs of the last release show still compile against today's libraries."""

import io
import re
import shutil
import subprocess
import tarfile

import pytest
from support import ROOT, run, write_files

RELEASE = "1d438d0"
# A fixed place, so that a later run can reuse what this one has compiled.
FOLDER = ROOT / "target/released"


@pytest.fixture(scope="module")
def release():
    shutil.rmtree(FOLDER, ignore_errors=True)
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    assert archive.returncode == 0, f"commit {RELEASE} is missing: fetch the whole history"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(FOLDER, filter="data")
    return FOLDER


def check(folder):
    shutil.copy(ROOT / "Cargo.lock", folder)
    run("cargo", "check", "--workspace", "--all-targets", "--quiet", "--target-dir", ROOT / "target", cwd=folder)


def test_the_tutorials_crate_and_the_own_krm_compile(release):
    manifest = (release / "Cargo.toml").read_text()
    manifest = re.sub(r"(?m)^members = .*", 'members = ["examples/own-krm", "examples/require-owner"]', manifest)
    manifest = re.sub(r'path = "((?:crates|functions)/[^"]+)"', rf'path = "{ROOT}/\1"', manifest)
    (release / "Cargo.toml").write_text(manifest.partition("[profile.release]")[0])
    check(release)


@pytest.mark.parametrize("kind", ["transformer", "validator", "generator"])
def test_what_krm_new_wrote_compiles(release, kind):
    words = {
        "NAME": f"my-{kind}",
        "CRATE": f"my_{kind}",
        "TYPE": "Mine",
        "SUMMARY": "Mine.",
        "FORM": "generator" if kind == "generator" else "runner",
        "MEMBERS": '["krm"]',
        "SDK": f'path = "{ROOT}/crates/krm-sdk"',
        "KRM": f'path = "{ROOT}/crates/krm"',
    }
    for part in ("common", kind, "own-krm"):
        templates = release / "crates/krm/templates" / part
        for template in templates.rglob("*.in"):
            text = re.sub(r"@(\w+)@", lambda word: words.get(word[1], word[1]), template.read_text())
            write_files(release / kind, {str(template.relative_to(templates).with_suffix("")): text})
    check(release / kind)


def test_a_krm_without_the_default_features_has_no_large_engine():
    crates = run("cargo", "tree", "--locked", "--package", "own-krm", "--edges", "normal", cwd=ROOT).stdout
    assert "set-labels" in crates
    assert not re.search("starlark|hcl|kubeconform", crates)
    run("cargo", "check", "--locked", "--package", "own-krm", cwd=ROOT)
