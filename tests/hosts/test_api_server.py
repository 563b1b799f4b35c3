"""A real API server accepts the manifests that we ship, and refuses what a cluster would."""

import pytest
from support import ROOT, load_all

CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "tides"}}


def test_the_server_manifests_are_accepted(api_server):
    items = [item for path in (ROOT / "deploy/krm-server").glob("*.yaml") for item in load_all(path.read_text())]
    items = [item for item in items if "metadata" in item and item["kind"] != "Kustomization"]
    assert items
    for item in items:
        api_server.ensure_namespace(item["metadata"].get("namespace", "default"))
        assert api_server.dry_run(item).message == ""


def test_wrong_types_and_unknown_fields_are_refused(api_server):
    assert api_server.dry_run(CONFIG_MAP).accepted
    assert "cannot unmarshal number" in api_server.dry_run({**CONFIG_MAP, "data": {"level": 1}}).message
    assert "unknown field" in api_server.dry_run({**CONFIG_MAP, "date": {}}).message
    text = "{apiVersion: v1, kind: ConfigMap, metadata: {name: tides}, data: {high: yes}}"
    assert "cannot unmarshal bool" in api_server.dry_run(CONFIG_MAP, text=text).message
    assert "kube-system" in api_server.kubectl("get", "namespaces").stdout


def test_a_webhook_is_never_stored(api_server):
    webhook = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
    with pytest.raises(AssertionError, match="dry run only"):
        api_server.create({**webhook, "metadata": {"name": "empty"}})
