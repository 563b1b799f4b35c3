import pytest
from api_server import start


@pytest.fixture(scope="session")
def api_server(tmp_path_factory):
    """One real API server for the whole run. What a test really creates stays there for the next."""
    with start(tmp_path_factory.mktemp("api-server")) as server:
        yield server
