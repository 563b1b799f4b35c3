"""The committed workspace, used from outside it. This builds everything again, so it takes minutes."""

import shutil
import tarfile

import pytest
from scaffolding import AS_A_BINARY, IN_ITS_OWN_KRM, follow_tutorial, labels_of, shell
from support import ROOT, read_files, run, write_files


def install(root, *source, cwd=None):
    """A debug build, which is quicker."""
    build = {"CARGO_TARGET_DIR": str(root / "target"), "CARGO_PROFILE_DEV_DEBUG": "false"}
    run("cargo", "install", "--debug", "--root", root, *source, cwd=cwd, env=build)


def assert_renders_the_example(root):
    package = shutil.copytree(ROOT / "examples/shop", root / "shop")
    run(root / "bin/krm", "render", package, env={"KRM_FN_RUNTIME": "podman"})
    assert "matchLabels: {app: web, team: tides}" in "".join(read_files(package).values())


def test_cargo_installs_from_git(tmp_path):
    install(tmp_path, "--locked", "--git", ROOT.as_uri(), "set-labels", "krm")
    assert "a: b" in run(tmp_path / "bin/set-labels", "-", "a=b", stdin="kind: Kiln").stdout
    assert_renders_the_example(tmp_path)


@pytest.fixture
def packaged(tmp_path):
    """The folder of each packaged crate, by name. Below `tmp_path`, cargo takes them for published."""
    target = tmp_path / "packaging"
    run("cargo", "package", "--workspace", "--locked", "--allow-dirty", "--no-verify", "--target-dir", target, cwd=ROOT)
    folders = {}
    for archive in target.glob("package/*.crate"):
        with tarfile.open(archive) as tar:
            tar.extractall(tmp_path / "packaged", filter="data")
        folders[archive.stem.rpartition("-")[0]] = tmp_path / "packaged" / archive.stem
    patches = "".join(f'{name}.path = "{folder}"\n' for name, folder in folders.items())
    write_files(tmp_path, {".cargo/config.toml": f"[patch.crates-io]\n{patches}"})
    return folders


def test_krm_installs_from_the_packaged_crates(tmp_path, packaged):
    # The crate's own lock file names our crates as published, so the workspace's gives the tested versions.
    shutil.copy(ROOT / "Cargo.lock", packaged["krm"])
    run("cargo", "update", "--workspace", "--offline", cwd=packaged["krm"])
    install(tmp_path, "--locked", "--path", packaged["krm"], cwd=tmp_path)
    assert_renders_the_example(tmp_path)


def test_the_tutorial_builds_on_the_packaged_sdk_and_runs_under_kpt(tmp_path, packaged):
    shutil.copytree(packaged["krm-sdk"], tmp_path / "krm-functions/crates/krm-sdk")
    crate = follow_tutorial(tmp_path, AS_A_BINARY)
    assert labels_of(crate / "example/app.yaml")["owner"] == "tides"


def test_the_tutorial_builds_a_function_into_its_own_krm(tmp_path):
    (tmp_path / "krm-functions").symlink_to(ROOT)
    # The section starts where the one before it ended.
    (tmp_path / "require-owner").mkdir()
    follow_tutorial(tmp_path, [IN_ITS_OWN_KRM])
    crate = tmp_path / "require-team"
    assert labels_of(crate / "krm/example/app.yaml")["owner"] == "tides"

    # With no PATH there is no container engine, so only a built-in function can run.
    shutil.copy(crate / "example/app.yaml", crate / "krm/example")
    shell("cargo test && PATH= target/debug/krm render krm/example", crate)
    assert labels_of(crate / "krm/example/app.yaml")["owner"] == "tides"


def test_a_new_crate_takes_the_sdk_from_git(tmp_path):
    run("krm", "new", "from-git", "--sdk", ROOT.as_uri(), cwd=tmp_path)
    assert "every_case_matches_its_snapshot ... ok" in shell("cargo test", tmp_path / "from-git").stdout


def test_typed_resources_work_with_k8s_openapi():
    # With the filter before the `--`, cargo would skip the example in the documentation.
    command = ["cargo", "test", "--locked", "-p", "krm-sdk", "--features", "k8s,k8s-openapi/latest", "--", "typed"]
    output = run(*command, cwd=ROOT).stdout
    assert "test typed::" in output and "src/typed.rs" in output
