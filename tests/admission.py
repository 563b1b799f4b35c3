"""Admission policies for the tests that compare ours with a real API server."""

import time
from contextlib import contextmanager

API_VERSION = "admissionregistration.k8s.io/v1"
# Only resources with this label meet our policies, so the server's other tests are not disturbed.
OURS = {"policy-test": "yes"}


def resource(api_version, kind, name, labels=None, namespace=None, **fields):
    metadata = {"name": name, "labels": labels or {}} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def policy_and_binding(name, spec, binding_spec=None):
    binding_spec = {"policyName": name, "validationActions": ["Warn"]} | (binding_spec or {})
    spec["matchConstraints"]["objectSelector"] = {"matchLabels": OURS}
    policy = resource(API_VERSION, "ValidatingAdmissionPolicy", name, spec=spec)
    return [policy, resource(API_VERSION, "ValidatingAdmissionPolicyBinding", name, spec=binding_spec)]


def everything():
    return {"resourceRules": [{key: ["*"] for key in ("apiGroups", "apiVersions", "resources", "operations")}]}


@contextmanager
def enforced(api_server, items):
    """Creates the items, and waits until the server applies a policy that was created after them."""
    spec = {"matchConstraints": everything(), "validations": [{"expression": "object.metadata.name != 'probe'"}]}
    name = f"probe-{items[-1]['metadata']['name']}"
    created = items + policy_and_binding(name, spec)
    try:
        for item in created:
            answer = api_server.create(item)
            assert answer.accepted, answer.message
        deadline = time.monotonic() + 60
        probe = resource("v1", "ConfigMap", "probe", OURS)
        while name not in str(answer := api_server.dry_run(probe)):
            assert time.monotonic() < deadline, f"the server does not apply the policies: {answer}"
            time.sleep(0.1)
        yield
    finally:
        for item in created:
            api_server.delete(item)
