"""The corpus's scripts, and one that does nothing."""

import pytest
from support import corpus_steps, given, load_all, read_files, render_step, run


def test_a_script_that_does_nothing_changes_no_byte(corpus_list):
    stream = corpus_list + "functionConfig: {apiVersion: v1, kind: ConfigMap, data: {source: pass}}\n"
    assert run("starlark", stdin=stream).stdout == stream


@pytest.mark.parametrize("package, step", corpus_steps(given("KRM_CORPUS"), "starlark"))
def test_each_step_runs_under_kpt(tmp_path, corpus, package, step):
    code, files = render_step(corpus / package, tmp_path / "p", step, "starlark")
    published = {path: load_all(text) for path, text in read_files(corpus / package).items() if path in files}
    assert (code, files) == (0, published)
