"""Each real package is fetched, rendered and edited, and then updated to a release with other changes."""

import shutil

import pytest
from support import dump_all, given, load_all, read_files, run

CORPUS = given("KRM_CORPUS")
KPTFILES = sorted(CORPUS.rglob("Kptfile"))
TOPS = [path.parent for path in KPTFILES if not any(above / "Kptfile" in KPTFILES for above in path.parents[1:])]
GIT = {f"GIT_{role}_{part}": "tides@example.org" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


@pytest.mark.parametrize("package", TOPS, ids=lambda path: str(path.relative_to(CORPUS)))
def test_both_sides_changes_survive(tmp_path, package):
    up, local = tmp_path / "up/app", tmp_path / "app"
    shutil.copytree(package, up, copy_function=shutil.copyfile)
    for kptfile in up.rglob("*/Kptfile"):
        # A subpackage's own upstream is on the internet.
        [manifest] = load_all(kptfile.read_text())
        kptfile.write_text(dump_all([{key: value for key, value in manifest.items() if "upstream" not in key}]))
    run("sh", "-c", "git init -qb main && git add -Af && git commit -qm one", cwd=up.parent, env=GIT)
    run("krm", "get", f"{up.parent}.git/app", local)
    # A package whose pipeline needs a container stays unrendered.
    run("krm", "render", local, check=False)
    names = [name for name, text in read_files(local).items() if "kpt-merge:" in text and (up / name).exists()]
    edited = [name for name in names if "\nkind: " in (up / name).read_text() and "package-context" not in name]
    for name in edited:
        (local / name).write_text((local / name).read_text().replace("\nkind: ", "\nlocalEdit: 1\nkind: "))
        (up / name).write_text((up / name).read_text().replace("\nkind: ", "\nupstreamEdit: 2\nkind: "))
    run("git", "commit", "-qam", "two", "--allow-empty", cwd=up.parent, env=GIT)
    before = read_files(local)

    run("krm", "update", local)
    after = read_files(local)
    for name in before.keys() - {"Kptfile"}:
        assert after[name].replace("upstreamEdit: 2\n", "") == before[name], name
    assert all("upstreamEdit: 2\n" in after[name] for name in edited if "krm-generated" not in after[name])
    run("krm", "update", local)
    assert read_files(local) == after
