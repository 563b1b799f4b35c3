"""Code that was written against the released libraries still compiles against today's."""

import io
import re
import shutil
import subprocess
import tarfile
import tomllib

from support import ROOT, run

RELEASE = "5020200"


def extract_release(folder):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    assert archive.returncode == 0, f"commit {RELEASE} is missing: fetch the whole history"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")


def point_at_todays_libraries(manifest):
    """Every dependency on a library of the workspace leads to the checkout, with its default features."""
    text = re.sub(r'path = "((?:crates|functions)/[^"]+)"', rf'path = "{ROOT}/\1"', manifest.read_text())
    manifest.write_text(text)


def rename_as_a_user(manifest):
    """Makes a released package a user of today's package of that name, through its tests, examples and binary."""
    text = manifest.read_text()
    name = tomllib.loads(text)["package"]["name"]
    text = text.replace(f'name = "{name}"', f'name = "released-{name}"', 1)
    text = re.sub(r'(?m)^krm-sdk = \{ path = "\.".*\n', "", text)
    if (manifest.parent / "src/lib.rs").exists():
        # The released source stays a user of the other libraries, under a name that nothing else has.
        features = ["golden"] if name == "krm-sdk" else []
        today = ROOT / manifest.parent.parent.name / manifest.parent.name
        text += f'\n[dependencies.{name}]\npath = "{today}"\nfeatures = {features}\n'
    manifest.write_text(text)


def test_the_released_programs_and_tests_compile():
    # A fixed place, so that a later run can reuse what this one has compiled.
    folder = ROOT / "target/released"
    shutil.rmtree(folder, ignore_errors=True)
    extract_release(folder)
    point_at_todays_libraries(folder / "Cargo.toml")
    for manifest in [*folder.glob("crates/*/Cargo.toml"), *folder.glob("functions/*/Cargo.toml")]:
        rename_as_a_user(manifest)
    shutil.copy(ROOT / "Cargo.lock", folder)
    command = ["cargo", "check", "--workspace", "--all-targets", "--quiet", "--target-dir", ROOT / "target"]
    # The tests name binaries that have been renamed. They are only compiled, so any path will do.
    binaries = {f"CARGO_BIN_EXE_{name}": name for name in ("krm", "fn-hcl-tools", "set-labels")}
    run(*command, cwd=folder, env=binaries)


def test_a_krm_without_the_default_features_has_no_large_engine():
    crates = run("cargo", "tree", "--locked", "--package", "own-krm", "--edges", "normal", cwd=ROOT).stdout
    assert "set-labels" in crates
    assert not re.search("starlark|hcl|kubeconform", crates)
    run("cargo", "check", "--locked", "--package", "own-krm", cwd=ROOT)
