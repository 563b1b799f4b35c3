"""`krm new`, outside the checkout, as far as a package that runs the new function."""

import shutil

import pytest
from jsonschema import Draft7Validator
from scaffolding import AS_A_BINARY, AS_AN_IMAGE, follow_tutorial, labels_of, shell
from support import ROOT, load, read_files, run

HOSTS = ["krm render", "kpt fn render"]


def render(crate, host, replace=("", "")):
    """Renders a fresh copy of the example, with one replacement in its config."""
    package = crate / "copy"
    shutil.rmtree(package, ignore_errors=True)
    shutil.copytree(crate / "example", package)
    (package / "config.yaml").write_text((package / "config.yaml").read_text().replace(*replace))
    return shell(f"{host} copy --allow-exec 2>&1", crate, check=False), package


@pytest.mark.parametrize("kind", ["transformer", "validator", "generator"])
def test_a_new_crate_passes_its_tests_and_runs_under_both_hosts(tmp_path, kind):
    run("krm", "new", f"my-{kind}", "--kind", kind, "--sdk", ROOT, cwd=tmp_path)
    crate = tmp_path / f"my-{kind}"
    done = shell("cargo test && cargo build", crate)
    assert "every_case_matches_its_snapshot ... ok" in done.stdout and "warning" not in done.stderr

    for host in HOSTS:
        done, package = render(crate, host)
        assert done.returncode == 0, done.stdout
        if kind == "transformer":
            assert labels_of(package / "app.yaml") == {"app": "shop", "owner": "tides"}
        elif kind == "generator":
            assert load((package / "serviceaccount_deployer.yaml").read_text())["kind"] == "ServiceAccount"
        else:
            done, _ = render(crate, host, ("label: app", "label: team"))
            assert done.returncode != 0 and "the label `team` is missing" in done.stdout

    schema = Draft7Validator(load(run(crate / f"target/debug/my-{kind}", "--schema").stdout))
    config = load((crate / "example/config.yaml").read_text())
    schema.validate(config)
    assert not schema.is_valid({**config, "misspelt": 1})


def test_the_tutorial_ends_with_an_image_that_both_hosts_run(tmp_path):
    (tmp_path / "krm-functions").symlink_to(ROOT)
    crate = follow_tutorial(tmp_path, [*AS_A_BINARY, AS_AN_IMAGE])
    finished = read_files(ROOT / "examples/require-owner")
    for name in ("src/lib.rs", "src/main.rs", "tests/golden.rs", "testdata/stranger/_expected.snap"):
        # A snapshot names its test by the path from the top of the workspace.
        assert (crate / name).read_text() == finished[name].replace("source: examples/require-owner/", "source: ")
    assert "image: localhost/require-owner" in (crate / "example/Kptfile").read_text()
    for host in HOSTS:
        shutil.copy(crate / "testdata/basic/app.yaml", crate / "example")
        shell(f"{host} example --image-pull-policy never", crate)
        assert labels_of(crate / "example/app.yaml")["owner"] == "tides"
