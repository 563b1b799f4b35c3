import pytest


@pytest.fixture(autouse=True)
def podman(monkeypatch):
    monkeypatch.setenv("KPT_FN_RUNTIME", "podman")
    monkeypatch.setenv("KRM_FN_RUNTIME", "podman")
