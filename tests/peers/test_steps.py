"""Each step of the corpus gives the Go function's data under the real kpt."""

import shutil

import pytest
from support import BIN, corpus_steps, given, load, load_all, read_files, run, write_documents

CORPUS, PEERS = given("KRM_CORPUS"), given("KRM_PEERS")


def render(source, folder, step, command, name):
    shutil.copytree(source, folder, copy_function=shutil.copyfile)
    for kptfile in folder.rglob("Kptfile"):
        manifest = load(kptfile.read_text())
        only = {"exec": command, **{key: value for key, value in step.items() if key != "image"}}
        write_documents(kptfile, [{**manifest, "pipeline": {"mutators": [only]} if kptfile.parent == folder else {}}])
    context = folder / "package-context.yaml"
    if name and context.exists():
        write_documents(context, [{**document, "data": {"name": name}} for document in load_all(context.read_text())])
    done = run("kpt", "fn", "render", "--allow-exec", folder, check=False)
    files = {path: load_all(text) for path, text in read_files(folder).items() if path.endswith((".yaml", ".yml"))}
    return done.returncode, files


@pytest.mark.parametrize("name", [None, "edge-07"])
@pytest.mark.parametrize("package, step", corpus_steps(CORPUS, "apply-replacements"))
def test_apply_replacements(tmp_path, package, step, name):
    tag = step["image"].rpartition(":")[2]
    theirs = render(CORPUS / package, tmp_path / "a/p", step, f"{PEERS}/apply-replacements-{tag}", name)
    ours = render(CORPUS / package, tmp_path / "b/p", step, f"{BIN}/apply-replacements --as-tag {tag}", name)
    assert ours == theirs
    assert ours[0] == 0
