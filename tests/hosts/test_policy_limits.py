"""A policy that is endless or huge ends with a message, under a cap on memory and CPU time."""

import json

import pytest
from support import run

DOUBLINGS = 40
ENDLESS_REGO = "r := numbers.range(1, 1000); r[_] + r[_] + r[_] + r[_] < 0"
HUGE_REGO = 's0 := "ab"\n' + "".join(f's{n + 1} := concat("", [s{n}, s{n}])\n' for n in range(DOUBLINGS))
ENDLESS_CEL = "lists.range(1000).all(a, lists.range(1000).all(b, lists.range(1000).all(c, true)))"
HUGE_CEL = "['ab']" + ".map(s, s + s)" * DOUBLINGS + ".size() == 1"


def run_capped(function, items):
    given = json.dumps({"kind": "ResourceList", "items": [*items, {"kind": "Pod", "metadata": {"name": "web"}}]})
    return run("sh", "-c", f"ulimit -v {6 << 20} && ulimit -t 60 && exec {function}", stdin=given, check=False)


def item(api_version, kind, spec):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "greedy"}, "spec": spec}


@pytest.mark.parametrize(
    ("body", "limit"), [(ENDLESS_REGO, "limit"), (HUGE_REGO, "memory limit")], ids=["endless", "huge"]
)
def test_rego(body, limit):
    target = {"target": "admission.k8s.gatekeeper.sh", "rego": f'package p\nviolation[{{"msg": "m"}}] {{\n{body}\n}}'}
    spec = {"crd": {"spec": {"names": {"kind": "Greedy"}}}, "targets": [target]}
    template = item("templates.gatekeeper.sh/v1", "ConstraintTemplate", spec)
    done = run_capped("gatekeeper", [template, item("constraints.gatekeeper.sh/v1beta1", "Greedy", {})])
    assert done.returncode == 1
    assert limit in done.stderr and "the constraint greedy" in done.stderr


@pytest.mark.parametrize(
    ("expression", "limit"), [(ENDLESS_CEL, "cost limit"), (HUGE_CEL, "memory limit")], ids=["endless", "huge"]
)
def test_cel(expression, limit):
    api_version, kind = "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy"
    policy = item(api_version, kind, {"failurePolicy": "Ignore", "validations": [{"expression": expression}]})
    binding = item(api_version, f"{kind}Binding", {"policyName": "greedy", "validationActions": ["Warn"]})
    done = run_capped("admission-policy", [policy, binding])
    assert done.returncode == 1
    assert limit in done.stderr and "the policy greedy" in done.stderr
