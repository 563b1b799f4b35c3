import pytest


@pytest.fixture(autouse=True)
def podman(monkeypatch):
    monkeypatch.setenv("KPT_FN_RUNTIME", "podman")
