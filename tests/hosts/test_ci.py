"""krm in a repository's checks: pre-commit, SARIF and the GitHub Action."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest
from support import ROOT, load, run, write_files


@pytest.fixture
def repository(tmp_path):
    """A git repository with a package that is not rendered yet, and YAML that is in no package."""
    folder = tmp_path / "repository"
    shutil.copytree(ROOT / "examples/set-image", folder / "apps/the shop")
    write_files(folder, {"values.yaml": "not: a resource\n"})
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", ".", cwd=folder)
    return folder


def test_pre_commit_runs_both_hooks(repository, tmp_path):
    def try_hook(name):
        command = ["pre-commit", "try-repo", ROOT, name, "--all-files"]
        return run(*command, cwd=repository, env={"PRE_COMMIT_HOME": str(tmp_path / "cache")}, check=False)

    stale = try_hook("krm-check")
    assert stale.returncode == 1 and "Would change apps/the shop/app.yaml" in stale.stdout
    assert "files were modified by this hook" in try_hook("krm-render").stdout
    assert try_hook("krm-check").returncode == 0


def sarif_schema(folder):
    """The schema of SARIF 2.1.0, as the crate serde-sarif ships it."""
    manifest = '[package]\nname = "schema"\nedition = "2024"\n[dependencies]\nserde-sarif = "0.8"\n[workspace]\n'
    write_files(folder, {"Cargo.toml": manifest, "src/lib.rs": ""})
    packages = json.loads(run("cargo", "metadata", "--format-version=1", cwd=folder).stdout)["packages"]
    [crate] = (Path(each["manifest_path"]).parent for each in packages if each["name"] == "serde-sarif")
    return json.loads((crate / "src/schema.json").read_text())


def test_the_sarif_is_valid_by_its_schema(repository, tmp_path):
    shutil.copytree(ROOT / "examples/set-image", repository / "broken")
    write_files(repository, {"broken/a b.yaml": "a: ["})
    schema = sarif_schema(tmp_path / "schema")
    for arguments, codes in [
        (["-r", "."], ["would-change", "syntax"]),
        (["missing"], ["cannot-read"]),
        (["values.yaml"], []),
    ]:
        done = run("krm", "render", *arguments, "--check", "--format=sarif", cwd=repository, check=False)
        sarif = json.loads(done.stdout)
        jsonschema.validate(sarif, schema)
        assert [result["ruleId"] for result in sarif["runs"][0]["results"]] == codes
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**sarif, "runs": [{"results": []}]}, schema)


def test_the_actions_steps_annotate_a_stale_file(repository):
    action = load((ROOT / "action.yml").read_text())
    inputs = {"PATHS": "apps\n", "FLAGS": action["inputs"]["flags"]["default"]}
    script = "\n".join(step["run"] for step in action["runs"]["steps"])
    done = run("bash", "-eo", "pipefail", "-c", script, cwd=repository, env=inputs, check=False)
    assert done.returncode == 3 and "::error file=apps/the shop/app.yaml,line=" in done.stdout
