"""The committed workspace, used from outside it. This builds everything again, so it takes minutes."""

import re
import shutil
import tarfile

from support import ROOT, load, run, write_files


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

    tutorial, crate = (ROOT / "docs/tutorial.md").read_text(), tmp_path / "require-owner"
    make, test, *_ = re.findall(r"```sh\n(.*?)```", tutorial, re.S)
    run("bash", "-ec", make, cwd=tmp_path)
    write_files(crate, dict(re.findall(r"^`(\S+)`:\n\n```\w*\n(.*?)```", tutorial, re.M | re.S)))
    run("bash", "-ec", f"{test}\ncargo build", cwd=crate)
    write_files(tmp_path, {"package/a.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n"})
    run("kpt", "fn", "eval", tmp_path / "package", "--exec", crate / "target/debug/require-owner", "--", "owner=tides")
    assert load((tmp_path / "package/a.yaml").read_text())["metadata"]["labels"] == {"owner": "tides"}
