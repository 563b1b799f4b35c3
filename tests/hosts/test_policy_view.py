"""A policy sees here what it sees in a real API server, and what that server refuses in a policy is reported.

One policy denies everything, and prints the object as its message. KRM_VIEW_CASES asks for more resources.
"""

import json
import os
import random
import re

import pytest
from admission import API_VERSION, OURS, enforced, everything, policy_and_binding, resource
from api_server import start
from generated_resources import Generator
from support import dump_all, load, run

COUNT = int(os.environ.get("KRM_VIEW_CASES", 150))
PLACEHOLDER_UID = "00000000-0000-0000-0000-000000000000"

# A message holds at most 5 KiB, which managedFields alone could fill.
PRINT = """'%s'.format([object.transformMap(key, value,
    key == 'metadata' ? dyn(value.transformMap(k, v, k != 'managedFields', v)) : value)])"""
PRINTER = {
    "matchConstraints": everything(),
    "matchConditions": [{"name": "not-the-probe", "expression": "object.metadata.name != 'probe'"}],
    "validations": [{"expression": "false", "messageExpression": PRINT, "message": "too long"}],
}
REGO_PRINTER = """
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: print}
spec:
  crd: {spec: {names: {kind: Print}}}
  targets:
  - target: admission.k8s.gatekeeper.sh
    rego: |
      package printer
      violation[{"msg": json.marshal(input.review.object)}] { true }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Print
metadata: {name: print}
spec: {match: {labelSelector: {matchLabels: {policy-test: "yes"}}}}
"""

WRITTEN_BY_HAND = """
apiVersion: v1
kind: Pod
metadata:
  name: spelling
  labels: {policy-test: "yes", on: a, 1: b, date: 2024-01-02}
  annotations: {container.apparmor.security.beta.kubernetes.io/a: runtime/default}
spec:
  hostIPC: On
  hostPID: n
  terminationGracePeriodSeconds: 1_0
  activeDeadlineSeconds: 2.0
  containers:
  - {name: a, image: app, securityContext: &context {privileged: YES, runAsUser: 0x10}}
  - {name: b, image: app, securityContext: {<<: *context, runAsGroup: 0o17}}
  volumes: [{name: v, secret: {secretName: s, defaultMode: 0440}}]
---
{apiVersion: v1, kind: Namespace, metadata: {name: view, labels: {policy-test: "yes"}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: map, labels: {policy-test: "yes"}}, data: {a: null}, binaryData: {}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: claim, labels: {policy-test: "yes"}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: network, labels: {policy-test: "yes"}}
spec: {egress: [{ports: [{port: 53}]}], ingress: []}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: ingress, labels: {policy-test: "yes"}}
spec: {defaultBackend: {service: {name: web, port: {number: 80}}}, tls: []}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: binding, labels: {policy-test: "yes"}}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: User, name: a}, {kind: ServiceAccount, name: b}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: scaler, labels: {policy-test: "yes"}}
spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, behavior: {scaleUp: {}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: budget, labels: {policy-test: "yes"}}
spec: {minAvailable: 0, selector: {}}
"""


ACCOUNTS = [
    resource("v1", "ServiceAccount", "default"),
    resource("v1", "ServiceAccount", "new", imagePullSecrets=[{"name": "registry"}]),
    resource("v1", "ServiceAccount", "old", automountServiceAccountToken=False),
]


def without_what_a_cluster_chooses(seen, written):
    """Removes the fields that docs/policies.md lists as absent."""
    seen = json.loads(re.sub(r"kube-api-access-\w+", "kube-api-access-xxxxx", json.dumps(seen)))
    seen = json.loads(json.dumps(seen).replace(seen["metadata"]["uid"], PLACEHOLDER_UID))
    del seen["metadata"]["uid"], seen["metadata"]["creationTimestamp"]
    if seen["kind"] == "Service":
        chosen = ["ipFamilies", "healthCheckNodePort"]
        for key in chosen if written["spec"].get("clusterIP") else [*chosen, "clusterIP", "clusterIPs"]:
            seen["spec"].pop(key, None)
        for port in seen["spec"]["ports"]:
            port.pop("nodePort", None)
    for condition in seen.get("status", {}).get("conditions", []):
        del condition["lastTransitionTime"]
    return seen


def differences(theirs, ours, path=""):
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in sorted(theirs.keys() | ours.keys()):
            yield from differences(theirs.get(key, "<absent>"), ours.get(key, "<absent>"), f"{path}.{key}")
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for pair in zip(theirs, ours, strict=True):
            yield from differences(*pair, f"{path}[]")
    elif theirs != ours or type(theirs) is not type(ours):
        yield f"{path} is {theirs!r} in the server and {ours!r} here"


def our_results(function, texts):
    items = "".join("-\n" + re.sub(r"(?m)^", "  ", text.strip()) + "\n" for text in texts)
    given = f"apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n{items}"
    return load(run(function, stdin=given, check=False).stdout).get("results", [])


def printed(message):
    return json.JSONDecoder().raw_decode(message[message.index("{") :])[0]


@pytest.fixture
def server_with_accounts(tmp_path):
    with start(tmp_path, admits_accounts=True) as server:
        for account in ACCOUNTS:
            assert server.create(account).accepted
        yield server


def test_a_policy_sees_the_object_that_it_sees_in_the_server(server_with_accounts):
    api_server = server_with_accounts
    rng = random.Random(1)
    generator = Generator(rng, OURS | {"app": "a", "role": "r"})
    texts = WRITTEN_BY_HAND.split("---\n")
    for number in range(COUNT):
        text = dump_all([generator.resource(f"item-{number}")])
        texts.append(text.replace(": true", ": yes").replace(": false", ": off") if number % 2 else text)
    policy = policy_and_binding("print", PRINTER, {"validationActions": ["Deny"]})
    views = {}
    for function, policies in [("admission-policy", dump_all(policy)), ("gatekeeper", REGO_PRINTER)]:
        results = our_results(function, [*policies.split("---\n"), *dump_all(ACCOUNTS).split("---\n"), *texts])
        views[function] = {result["resourceRef"]["name"]: result["message"] for result in results}

    found, refusals = set(), []
    with enforced(api_server, policy):
        for text in texts:
            item = load(text)
            message = api_server.dry_run(item, text=text).message
            if "denied request: {" not in message:
                assert item["metadata"]["name"].startswith("item-"), message
                refusals.append(message)
                continue
            theirs = without_what_a_cluster_chooses(printed(message), item)
            for view in views.values():
                found.update(differences(theirs, printed(view[item["metadata"]["name"]]), item["kind"]))
    print(f"compared {len(texts) - len(refusals)} of {len(texts)}", *sorted(refusals), sep="\n")
    assert not found, "\n".join(sorted(found))
    # The generator combines a few fields that exclude each other.
    assert len(refusals) < len(texts) / 10, refusals


EXPRESSIONS = """
object.spec.paused
object.spec.paused == true
!object.spec.paused
object.spec.?paused.orValue(false)
object.spec.?paused.hasValue()
object.spec.flags[0]
has(object.spec) ? object.spec.paused : false
has(object.spec) ? object.spec.paused == true : false
object.spec.paused || false
object.spec.list.all(x, x)
object.spec.list.map(x, x.a)
object.spec.list.filter(x, x.a)[0]
object.spec.list.all(i, x, x.a)
params.enabled
request.dryRun
request.name
request.userInfo.groups
namespaceObject.metadata.name
variables.field
variables.test
variables.tests[0]
variables.maybe.orValue(false)
variables.maybe.hasValue()
object.?spec.paused.orValue(false)
object.?spec.?a.orValue(1) == 1
[object.?spec.?a.orValue('a'), object.kind].size() > 0
[request.kind.kind, request.userInfo.username, namespaceObject.metadata.labels.a, 'a'].size() > 0
[object.spec.a - 1, object.spec.a * 2, 3].size() > 0
[object.kind.split('-'), ['a']].size() > 0
[object.kind.split('-')[0], object.kind.replace('a', 'b'), 'a'].size() > 0
(object.spec.a + object.spec.b)[0]
[quantity('1'), quantity('1').add(1)].size() > 0
dyn(true)
bool(object.spec.paused)
1
null
'true'
size(object.spec.list)
object.spec.replicas - 1
object.metadata.name.split('-')
quantity(object.spec.size)
quantity(object.spec.size).compareTo(quantity('1'))
quantity(object.spec.size).isLessThan(quantity('1'))
object.metadata.name.find('a')
object.metadata.name.indexOf('a')
[1, 'a'].size() > 0
[1, 2.0].size() > 0
[1, null].size() > 0
['a', null].size() > 0
[dyn(1), dyn('a')].size() > 0
[object.kind, 'a'].size() > 0
['a', object.kind].size() > 0
[object.kind, object.spec].size() > 0
[request.name, 'a'].size() > 0
[request.name, object.kind].size() > 0
[variables.field, 'a'].size() > 0
[variables.test, true].size() > 0
[object.kind + 'a', 'a'].size() > 0
[object.kind + object.kind, object.kind].size() > 0
[string(object.kind), 'a'].size() > 0
[object.kind.lowerAscii(), 'a'].size() > 0
[[1], ['a']].size() > 0
[[1], []].size() > 0
[[], [1]].size() > 0
[object.spec.list, []].size() > 0
[{}, {'a': 1}].size() > 0
[?object.?kind, ?object.?spec].size() > 0
[?object.?kind, object.spec].size() > 0
['a', ?optional.of('b')].size() > 0
{'a': 1, ?'b': optional.of(2)}.size() > 0
{'a': 1, 'b': 'c'}.size() > 0
{'a': 1, 2: 3}.size() > 0
{'a': object.kind, 'b': 'c'}.size() > 0
{'a': [1], 'b': []}.size() > 0
'%s %d'.format(['a', 1]) != ''
'%s'.format([['a', 1]]) != ''
object.spec.list.map(x, [x.a, x.b]).size() > 0
['a'].map(x, [x, 'b']).size() > 0
{'a': 'b'}.all(k, [k, 'c'].size() > 0)
['a'].all(i, x, [x, 'c'].size() > 0 && [i, 1].size() > 0)
object.spec.list.all(i, x, [x, object.kind].size() > 0)
(object.spec.?a.orValue([]) + object.spec.?b.orValue([])).all(x, [x, object.kind].size() > 0)
has(object.spec.hostPID) != 'true'
size(object.spec.list) == '1'
size(object.spec.list) == 1.0
size(object.spec.list) < 1.5
size(object.spec.list) > '1'
request.name == 1
request.name + 1 == 'a'
request.name in ['a']
1 in ['a']
1 in request.userInfo.groups
'a' in request.name
'a' in {'a': 1}
object.kind in [1]
['a'] == [1]
['a'] == []
[object.kind] == [1]
object.?kind == 'a'
object.?kind == optional.of('a')
object.?kind.orValue('') == 1
object.spec.?a.orValue([]) == ['a']
quantity('1') == 1
quantity('1') == quantity(object.kind)
request.name && true
!request.name
(true ? 1 : 'a') == 1
(true ? object.kind : 'a') == 1
object.kind.startsWith(['a'])
object.kind.matches(1)
object.kind.split('-', 2) == ['a']
object.kind.split('-').contains('a')
object.kind.split('-').exists(x, x == 1)
object.kind.split('-').map(x, size(x)).exists(x, x == 1)
['a'].all(i, x, i == 0 && x == 'a')
{'a': 1}.all(k, v, k == 'a' && v == 1)
{'a': 1}.all(k, k == 'a')
['a'].transformMap(i, x, x)[0] == 'a'
variables.test == 'true'
object.spec.a * 2 == 2
object.spec.a - object.spec.b == 2.0
request.kind == 'Pod'
type(object.kind) == 'string'
type(object.kind) == string
request.name.a == 1
string(quantity('1')) == ''
request.kind == request.requestKind
request.namespace != null
request.userInfo != null && namespaceObject != null && object.?a != null
(true ? 'a' : null) == 'a'
'a' + variables.tests == 'a'
variables.tests + [false] == [true]
has(namespaceObject.labels)
has(request.object)
has(request.options) && has(request.userInfo.extra) && has(namespaceObject.status)
object.kind.matches('^(?!kube).*')
quantity('1') <= quantity('2')
quantity('1').isLessThan('1Gi')
size(object.kind) * 0.5 > 1.0
string(object.kind.split('-')) == ''
""".strip().splitlines()
MESSAGES = ["object.kind", "'a' + object.kind", "object.kind + object.kind", "request.name", "variables.field", "1"]
VARIABLES = [
    {"name": "field", "expression": "object.spec.paused"},
    {"name": "test", "expression": "object.spec.paused == true"},
    {"name": "tests", "expression": "[true]"},
    {"name": "maybe", "expression": "object.spec.?paused"},
]


def policy_specs():
    def rule(**fields):
        return {"matchConstraints": {"resourceRules": [everything()["resourceRules"][0] | fields]}}

    yield from ({"validations": [{"expression": text}]} for text in EXPRESSIONS)
    yield from ({"validations": [{"expression": "true", "messageExpression": text}]} for text in MESSAGES)
    for text in ["object.spec.paused", "variables.test", "true"]:
        yield {"matchConditions": [{"name": "c", "expression": text}]}
    for text in ["object.kind", "string(object.kind)", "null", "1", "variables.test ? 'a' : ''"]:
        yield {"auditAnnotations": [{"key": "a", "valueExpression": text}]}
    yield {"matchConditions": [{"expression": "true"}]}
    for names in (["a b"], ["a", "a"], ["example.com/A_b"], ["a" * 64]):
        yield {"matchConditions": [{"name": name, "expression": "true"} for name in names]}
        yield {"auditAnnotations": [{"key": name, "valueExpression": "'a'"} for name in names]}
    yield {"auditAnnotations": [{"valueExpression": "'a'"}]}
    yield from ({"variables": [{"name": name, "expression": "1"}]} for name in ["my-var", "1a", "_A1", "namespace"])
    for reason in ["Denied", "Forbidden", "Invalid", "RequestEntityTooLarge", "Unauthorized"]:
        yield {"validations": [{"expression": "true", "reason": reason}]}
    yield {"validations": [{"expression": "true", "mesage": "a"}]}
    yield from ({"validations": [{"expression": "true", "message": text}]} for text in ["a\nb", "a\n"])
    yield from ({"validations": [{"expression": text}]} for text in ["true &&\ntrue"])
    yield from [{"matchConstraints": {}}, rule(apiGroups=["*", ""]), rule(operations=["*", "CREATE"])]
    yield from [rule(resources=["*", "pods"]), rule(resources=["*", "pods/exec"])]
    yield {"paramKind": None, "validations": [{"expression": "params == null"}]}
    for labels in ({"a": "kube-*"}, {"a b": "c"}, {"example.com/a": ""}):
        yield {"matchConstraints": everything() | {"objectSelector": {"matchLabels": labels}}}


def binding_specs():
    yield from ({"validationActions": actions} for actions in (["Deny", "Warn"], ["Deny", "Audit"], ["Deny", "Deny"]))
    for action in ({}, {"parameterNotFoundAction": "Deny"}, {"parameterNotFoundAction": "Deny", "namspace": "a"}):
        yield {"paramRef": {"name": "a"} | action}


def test_what_the_server_refuses_in_a_policy_is_reported(api_server):
    usual = {"matchConstraints": everything(), "variables": VARIABLES, "validations": [{"expression": "true"}]}
    usual["paramKind"] = {"apiVersion": "v1", "kind": "ConfigMap"}
    cases = [("ValidatingAdmissionPolicy", usual, spec) for spec in policy_specs()]
    binding = {"policyName": "case-1", "validationActions": ["Deny"]}
    cases += [("ValidatingAdmissionPolicyBinding", binding, spec) for spec in binding_specs()]
    items = [resource(API_VERSION, kind, f"case-{n}", spec=base | spec) for n, (kind, base, spec) in enumerate(cases)]
    results = our_results("admission-policy", [dump_all([item]) for item in items])
    errors = {result["resourceRef"]["name"]: result["message"] for result in results if result["severity"] == "error"}
    wrong = []
    for item, (_, _, spec) in zip(items, cases, strict=True):
        theirs, ours = api_server.dry_run(item).message, errors.get(item["metadata"]["name"])
        if bool(theirs) != bool(ours):
            wrong.append(f"{spec}: the server says {theirs[-150:]!r}, and we say {ours!r}")
    assert not wrong, "\n".join(wrong)
