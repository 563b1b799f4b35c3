"""The committed workspace, used from outside it. This builds everything again, so it takes minutes."""

import shutil
import tarfile

from scaffolding import AS_A_BINARY, IN_ITS_OWN_KRM, follow_tutorial, labels_of, shell
from support import ROOT, run, write_files


def test_cargo_installs_from_git(tmp_path):
    run("cargo", "install", "--debug", "--locked", "--root", tmp_path, "--git", ROOT.as_uri(), "set-labels")
    assert "a: b" in run(tmp_path / "bin/set-labels", "-", "a=b", stdin="kind: Kiln").stdout


def test_the_tutorial_builds_on_the_packaged_sdk_and_runs_under_kpt(tmp_path):
    run("cargo", "package", "--workspace", "--locked", "--allow-dirty", cwd=ROOT)
    patches = ""
    for name in ("krm-gocompat", "krm-sdk", "krm-yaml"):
        [archive] = ROOT.glob(f"target/package/{name}-*.crate")
        with tarfile.open(archive) as tar:
            tar.extractall(tmp_path / "packaged", filter="data")
        patches += f'{name}.path = "{tmp_path}/packaged/{archive.stem}"\n'
    shutil.copytree(
        tmp_path / "packaged" / next(tmp_path.glob("packaged/krm-sdk-*")).name,
        tmp_path / "krm-functions/crates/krm-sdk",
    )
    write_files(tmp_path, {".cargo/config.toml": f"[patch.crates-io]\n{patches}"})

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
    command = ["cargo", "test", "--locked", "-p", "krm-sdk", "--features", "k8s,k8s-openapi/latest", "typed"]
    output = run(*command, cwd=ROOT).stdout
    assert "test typed::" in output and "src/typed.rs" in output
