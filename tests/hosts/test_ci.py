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


@pytest.fixture
def try_hook(repository, tmp_path):
    """Runs a hook as a commit of the staged files would."""

    def run_hook(name):
        command = ["pre-commit", "try-repo", ROOT, name]
        return run(*command, cwd=repository, env={"PRE_COMMIT_HOME": str(tmp_path / "cache")}, check=False)

    return run_hook


def commit(repository):
    run("git", "add", ".", cwd=repository)
    run("git", "-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "--message=a", cwd=repository)


def test_pre_commit_runs_both_hooks(repository, try_hook):
    stale = try_hook("krm-check")
    assert stale.returncode == 1 and "Would change apps/the shop/app.yaml" in stale.stdout
    assert "files were modified by this hook" in try_hook("krm-render").stdout
    run("git", "add", ".", cwd=repository)
    assert try_hook("krm-check").returncode == 0


def test_the_hooks_notice_a_deleted_file_and_fail_when_they_create_one(repository, try_hook):
    shutil.copytree(ROOT / "examples/render-hcl", repository / "queues")
    run("krm", "render", "--recursive", cwd=repository)
    commit(repository)
    assert try_hook("krm-check").returncode == try_hook("krm-render").returncode == 0

    generated = repository / "queues/queue_shop-queue-orders.yaml"
    run("git", "rm", generated, cwd=repository)
    assert try_hook("krm-check").returncode == 1 and not generated.exists()
    created = try_hook("krm-render")
    assert created.returncode == 1 and "git add" in created.stdout and generated.exists()


def test_the_hooks_notice_an_edited_template(repository, try_hook):
    shutil.copytree(ROOT / "examples/render-helm-chart", repository / "chart")
    run("krm", "render", "--recursive", cwd=repository)
    commit(repository)
    [templates] = (repository / "chart").glob("charts/*/templates")
    write_files(templates, {"more.tpl": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: more}\n"})
    run("git", "add", ".", cwd=repository)
    assert try_hook("krm-check").returncode == try_hook("krm-render").returncode == 1


def test_the_render_hook_fails_with_a_package_and_writes_nothing(repository, try_hook):
    shutil.copytree(ROOT / "examples/set-image", repository / "broken")
    write_files(repository, {"broken/a.yaml": "a: ["})
    failed = try_hook("krm-render")
    assert failed.returncode == 1 and "broken/a.yaml" in failed.stdout
    assert run("git", "diff", cwd=repository).stdout == ""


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


ACTION = load((ROOT / "action.yml").read_text())
ACTION_SCRIPT = "\n".join(step["run"] for step in ACTION["runs"]["steps"])


def test_the_actions_steps_annotate_a_stale_file(repository):
    inputs = {"PATHS": "apps\n", "FLAGS": ACTION["inputs"]["flags"]["default"]}
    done = run("bash", "-eo", "pipefail", "-c", ACTION_SCRIPT, cwd=repository, env=inputs, check=False)
    assert done.returncode == 3 and "::error file=apps/the shop/app.yaml,line=" in done.stdout


def test_the_actions_steps_keep_to_posix_and_so_run_on_bash_3():
    run("shellcheck", "--shell=sh", "-", stdin=ACTION_SCRIPT)


@pytest.mark.parametrize("shell", ["bash", "sh"])
@pytest.mark.parametrize(
    ("paths", "flags", "arguments"),
    [
        ("", "", ["--"]),
        ("a b\n\n*\n$(c)\\\nEND\n-d", " --check\n* ", ["--check", "*", "--", "a b", "*", "$(c)\\", "END", "-d"]),
    ],
)
def test_the_action_passes_its_inputs_as_they_are(shell, paths, flags, arguments):
    script = "krm() { printf '%s\\n' \"$@\"; }\n" + ACTION["runs"]["steps"][-1]["run"]
    printed = run(shell, "-euc", script, cwd=ROOT, env={"PATHS": paths, "FLAGS": flags}).stdout
    assert printed.splitlines() == ["render", "--recursive", "--format", "github", *arguments]
