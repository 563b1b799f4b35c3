"""Each step of the corpus gives the Go function's data under the real kpt."""

import pytest
from support import BIN, corpus_steps, given, render_step

CORPUS, PEERS = given("KRM_CORPUS"), given("KRM_PEERS")


@pytest.mark.parametrize("name", [None, "edge-07"])
@pytest.mark.parametrize("package, step", corpus_steps(CORPUS, "apply-replacements"))
def test_apply_replacements(tmp_path, package, step, name):
    tag = step["image"].rpartition(":")[2]
    theirs = render_step(CORPUS / package, tmp_path / "a/p", step, f"{PEERS}/apply-replacements-{tag}", name)
    ours = render_step(CORPUS / package, tmp_path / "b/p", step, f"{BIN}/apply-replacements --as-tag {tag}", name)
    assert ours == theirs
    assert ours[0] == 0
