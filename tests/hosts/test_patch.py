"""`patch` applies what `krm --diff` prints, whatever a file's name and line ends."""

import shutil

import pytest
from support import read_files, run, write_files

POD = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n"
NAMES = ["a b.yaml", " lead.yaml", 'q"uote.yaml', "back\\slash.yaml", "tab\t.yaml", "line\n.yaml", "é.yaml", "-a.yaml"]


@pytest.mark.parametrize("text", [POD, POD.rstrip(), "\ufeff" + POD, POD.replace("\n", "\r\n")])
def test_the_patched_files_are_the_rendered_ones(tmp_path, text):
    write_files(tmp_path / "p", {name: text for name in NAMES})
    shutil.copytree(tmp_path / "p", tmp_path / "rendered")
    label = ["--image", "set-labels:v0.2", "--", "a=b"]
    run("krm", "eval", tmp_path / "rendered", *label)
    run("patch", "-p0", "--binary", stdin=run("krm", "eval", "p", "--diff", *label, cwd=tmp_path).stdout, cwd=tmp_path)
    assert read_files(tmp_path / "p") == read_files(tmp_path / "rendered")
