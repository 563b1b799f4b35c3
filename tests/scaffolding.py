"""What the tests of `krm new` share: the tutorial's steps, and one cache of compiled crates."""

import os
import re

from support import ROOT, load, run, write_files

ENV = {
    # Only the intermediate files are shared, so the binaries are where a Kptfile and a Dockerfile expect them.
    "CARGO_BUILD_BUILD_DIR": os.environ.get("KRM_SCAFFOLD_CACHE", str(ROOT / "target/scaffold")),
    "CARGO_INCREMENTAL": "0",
    "CARGO_PROFILE_DEV_DEBUG": "false",
    "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
    "KPT_FN_RUNTIME": "podman",
    "KRM_FN_RUNTIME": "podman",
}

# The sections of the tutorial.
AS_A_BINARY = ["Make a crate", "Write it", "Test it", "Run it in a package"]
AS_AN_IMAGE = "Ship it as an image"
IN_ITS_OWN_KRM = "Or build it into your own krm"

# A block of Rust or YAML below its file's name, or a block of shell commands.
FILE_OR_COMMANDS = r"^(?:`(\S+)`:\n\n```(?:rust|yaml)|```sh)\n(.*?)^```"


def shell(script, folder, check=True):
    return run("bash", "-ec", f"unset CARGO_TARGET_DIR\n{script}", cwd=folder, env=ENV, check=check)


def labels_of(path):
    return load(path.read_text())["metadata"]["labels"]


def follow_tutorial(folder, sections):
    """Runs the commands and writes the files of some sections, in order. The clone must be in `folder`."""
    page, crate = (ROOT / "docs/tutorial.md").read_text(), folder / "require-owner"
    texts = dict(re.findall(r"^## ([^\n]+)\n(.*?)(?=^## |\Z)", page, re.M | re.S))
    assert list(texts) == [*AS_A_BINARY, AS_AN_IMAGE, IN_ITS_OWN_KRM], "a section of the tutorial has no test"
    for section in sections:
        for path, text in re.findall(FILE_OR_COMMANDS, texts[section], re.M | re.S):
            if path:
                write_files(crate, {path: text})
            else:
                shell(text, crate if crate.exists() else folder)
    return crate
