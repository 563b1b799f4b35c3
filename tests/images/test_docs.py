"""Runs the `console` blocks of the docs. The lines under a command must be in its output, in their order."""

import re
import shutil

import pytest
from support import ROOT, run

PAGES = [path for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if "```console" in path.read_text()]
# Its commands build on each other, and need a cluster. tests/hosts/test_environments.py runs them.
PAGES.remove(ROOT / "docs/environments.md")


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_page(tmp_path, page):
    for folder in ("examples", "deploy"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            done = run("bash", "-o", "pipefail", "-c", f"exec 2>&1; {command}", cwd=tmp_path, check=False)
            assert (done.returncode != 0) == ("# fails" in command), f"{command}\n{done.stdout}"
            pieces = [re.escape(piece.strip()) for line in shown.splitlines() for piece in line.split("...")]
            assert re.search(".*?".join(filter(None, pieces)), done.stdout, re.S), f"{command}\n{done.stdout}"
