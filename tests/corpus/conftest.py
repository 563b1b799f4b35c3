import pytest
from support import given, run


@pytest.fixture(scope="session")
def corpus():
    return given("KRM_CORPUS")


@pytest.fixture(scope="session")
def corpus_list(corpus):
    """The whole corpus as one ResourceList, as kpt sends it."""
    return run("kpt", "fn", "source", corpus).stdout
