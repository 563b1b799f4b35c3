"""The corpus's scripts, and one that does nothing."""

from types import SimpleNamespace

import pytest
import yaml
from support import corpus_steps, given, load, load_all, read_files, render_step, run


def test_a_script_that_does_nothing_changes_no_byte(corpus_list):
    stream = corpus_list + "functionConfig: {apiVersion: v1, kind: ConfigMap, data: {source: pass}}\n"
    assert run("starlark", stdin=stream).stdout == stream


def run_as_python(source, items, config):
    """These scripts are Python too, which gives a second opinion that shares no code with ours."""
    krmfn = SimpleNamespace(
        match_gvk=lambda item, api_version, kind: (item["apiVersion"], item["kind"]) == (api_version, kind),
        match_name=lambda item, name: item["metadata"]["name"] == name,
    )
    ctx = SimpleNamespace(resource_list={"items": items, "functionConfig": config})
    modules = {"krmfn": krmfn, "yaml": SimpleNamespace(loads=load, dumps=yaml.safe_dump), "load": lambda *_: None}
    exec(source, {"ctx": ctx, **modules})


@pytest.mark.parametrize("package, step", corpus_steps(given("KRM_CORPUS"), "starlark"))
def test_each_step_runs_under_kpt(tmp_path, corpus, package, step):
    code, files = render_step(corpus / package, tmp_path / "p", step, "starlark")
    expected = {path: load_all(text) for path, text in read_files(corpus / package).items() if path in files}
    [config] = expected[step["configPath"]]
    run_as_python(config["source"], [item for items in expected.values() for item in items], config)
    assert (code, files) == (0, expected)
