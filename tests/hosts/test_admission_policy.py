"""admission-policy and a real API server agree on generated policies and resources.

The bindings warn, because the server names every warning but only the first denial. Each resource names its namespace,
since one without would pass every namespaceSelector here and go to `default` there.
"""

import json
import random

from admission import OURS, enforced, everything, policy_and_binding, resource
from support import ROOT, dump_all, load, run

PARAMETER = {"role": "parameter"}
NAMESPACES = {"policy-prod": {"env": "prod"}, "policy-dev": {"env": "dev"}, "policy-plain": {}}

EXPRESSIONS = [
    "false",
    "object.metadata.labels.tier == 'web'",
    "has(object.spec) && has(object.spec.replicas) && object.spec.replicas <= 3",
    "object.spec.replicas < 3 || object.kind == 'Deployment'",
    "object.metadata.name.matches('^[a-z]+-[0-4]$')",
    "object.metadata.labels.all(key, value, key != 'tier' || value != 'db')",
    "variables.containers.all(c, quantity(c.resources.limits.memory).isLessThan(quantity('1Gi')))",
    "variables.containers.exists_one(c, c.image.endsWith(':latest'))",
    "variables.tier in ['web', 'cache']",
    "namespaceObject == null || namespaceObject.metadata.labels.env == 'prod'",
    "has(request.namespace) && request.namespace == object.metadata.?namespace.orValue('')",
    "request.operation == 'CREATE' && oldObject == null && request.resource.resource.size() > 9",
    "params != null && object.metadata.labels.?tier == params.data.?tier",
]
VARIABLES = [
    {"name": "tier", "expression": "object.metadata.labels.tier"},
    {"name": "pod", "expression": "object.?spec.?template.?spec.orValue({})"},
    {"name": "containers", "expression": "variables.pod.?containers.orValue([])"},
]
MESSAGES = [
    {},
    {"message": "a plain message"},
    {"messageExpression": "'%s is a %s'.format([request.name, request.kind.kind])"},
    {"messageExpression": "'tier ' + string(variables.tier)", "message": "no tier"},
]


def generate_rule(rng):
    return {
        "apiGroups": rng.choice([["*"], ["*"], [""], ["", "apps"]]),
        "apiVersions": rng.choice([["*"], ["v1"]]),
        "resources": rng.choice(
            [["*"], ["*/*"], ["deployments/*"], ["deployments/scale"], ["configmaps", "namespaces"]]
        ),
        "operations": rng.choice([["*"], ["CREATE"], ["CREATE", "UPDATE"], ["UPDATE"]]),
        "scope": rng.choice(["*", "*", "Namespaced", "Cluster"]),
        "resourceNames": rng.choice([[], [], [], [f"item-{n}" for n in range(0, 40, 3)]]),
    }


def generate_selector(rng, key, values):
    operator = rng.choice(["In", "NotIn", "Exists", "DoesNotExist", None, None, None, None])
    listed = rng.sample(values, 1) if operator in ("In", "NotIn") else []
    return {"matchExpressions": [{"key": key, "operator": operator, "values": listed}]} if operator else {}


def generate_policy(rng, name):
    spec = {
        "failurePolicy": rng.choice(["Fail", "Fail", "Ignore"]),
        "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"},
        "matchConstraints": {
            "resourceRules": [generate_rule(rng) for _ in range(3)],
            "excludeResourceRules": [generate_rule(rng) for _ in range(rng.randrange(2))],
            "namespaceSelector": generate_selector(rng, "env", ["prod", "dev"]),
        },
        "matchConditions": rng.choice([[], [], [{"name": "c", "expression": "object.metadata.labels.tier != 'db'"}]]),
        "variables": VARIABLES,
        "validations": [{"expression": text} | rng.choice(MESSAGES) for text in rng.sample(EXPRESSIONS, 3)],
    }
    binding = {"matchResources": {"objectSelector": generate_selector(rng, "tier", ["web", "db"])}}
    if reference := rng.choice(
        [None, {"name": "tier-web"}, {"name": "absent"}, {"selector": {"matchLabels": PARAMETER}}]
    ):
        binding["paramRef"] = reference | {"namespace": "policy-prod", "parameterNotFoundAction": "Allow"}
    return policy_and_binding(name, spec, binding)


def generate_resource(rng, name):
    labels = OURS | rng.choice([{}, {"tier": "web"}, {"tier": "db"}, {"tier": "cache", "env": "prod"}])
    namespace = rng.choice([*NAMESPACES, "default"])
    limits = {"limits": {"memory": rng.choice(["512Mi", "1G", "2Gi"])}}
    container = {"name": "main", "image": rng.choice(["app:1", "app:latest"]), "resources": limits}
    # No policy selects the Pods, since this server has no controller that would create them.
    pod_labels = {"app": name}
    template = {"metadata": {"labels": pod_labels}, "spec": {"containers": [container]}}
    spec = {"replicas": rng.choice([None, *range(6)]), "selector": {"matchLabels": pod_labels}, "template": template}
    return rng.choice(
        [
            resource("apps/v1", "Deployment", name, labels, namespace, spec=spec),
            resource("apps/v1", "Deployment", name, labels, namespace, spec=spec),
            resource("v1", "ConfigMap", name, labels, namespace),
            resource("v1", "Namespace", name, labels, spec={}),
            resource("rbac.authorization.k8s.io/v1", "ClusterRole", name, labels),
        ]
    )


def our_messages(items):
    """The messages for each resource, by its name."""
    given = dump_all([{"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "items": items}])
    messages = {}
    for result in load(run("admission-policy", stdin=given, check=False).stdout).get("results", []):
        if not result["message"].startswith("this binding checks nothing"):
            messages.setdefault(result["resourceRef"]["name"], set()).add(result["message"])
    return messages


def their_warnings(answer, prefix):
    """The warnings of the policies whose names have a prefix."""
    assert answer.accepted, answer.message
    return {json.loads(header.removeprefix("299 - ")) for header in answer.warnings if f"Policy '{prefix}" in header}


def test_generated_policies_give_the_warnings_of_the_server(api_server):
    rng = random.Random(1)
    setting = [resource("v1", "Namespace", name, labels) for name, labels in NAMESPACES.items()]
    for tier in ("web", "db"):
        setting.append(resource("v1", "ConfigMap", f"tier-{tier}", PARAMETER, "policy-prod", data={"tier": tier}))
    assert all(api_server.create(item).accepted for item in setting)
    # The server has this Namespace from the start, and a namespaceSelector reads its labels.
    setting.append(resource("v1", "Namespace", "default"))

    compared = 0
    # The server cuts its warnings off at 4 KiB, so it gets a few policies at a time.
    for batch in "abcdef":
        policies = [item for n in range(8) for item in generate_policy(rng, f"{batch}{n}")]
        resources = [generate_resource(rng, f"item-{n}") for n in range(50)]
        ours = our_messages(setting + policies + resources)
        with enforced(api_server, policies):
            for item in resources:
                theirs = their_warnings(api_server.dry_run(item), batch)
                assert ours.pop(item["metadata"]["name"], set()) == theirs, item
                compared += len(theirs)
        assert not ours
    assert compared > 300


def test_the_expressions_of_our_library_test_are_true_for_the_server(api_server):
    lines = (ROOT / "crates/krm-cel/tests/true-in-kubernetes.cel").read_text().splitlines()
    validations = [{"expression": line} for line in lines] + [{"expression": "false", "message": "the end"}]
    policy = policy_and_binding("libraries", {"matchConstraints": everything(), "validations": validations})
    with enforced(api_server, policy):
        warnings = their_warnings(api_server.dry_run(resource("v1", "ConfigMap", "any", OURS)), "libraries")
    assert [warning.split(": ", 1)[1] for warning in warnings] == ["the end"]


def test_a_denial_and_a_fault_of_the_binding_have_the_words_of_the_server(api_server):
    def denying(name, binding_spec):
        rules = everything()
        rules["resourceRules"][0]["resourceNames"] = [name]
        spec = {"matchConstraints": rules, "validations": [{"expression": "false"}]}
        return policy_and_binding(name, spec | {"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}, binding_spec)

    policies = denying("denied", {"validationActions": ["Deny"]})
    policies += denying("faulty", {"paramRef": {"name": "absent", "parameterNotFoundAction": "Deny"}})
    resources = [resource("v1", "ConfigMap", name, OURS) for name in ("denied", "faulty")]
    ours = our_messages(policies + resources)
    with enforced(api_server, policies):
        for item in resources:
            [message] = ours[item["metadata"]["name"]]
            assert api_server.dry_run(item).message.endswith(message)


def test_audit_annotations_and_match_conditions_deny_as_in_the_server(api_server):
    specs = {
        "audit": {"auditAnnotations": [{"key": "a", "valueExpression": "string(object.absent)"}]},
        "early": {"matchConditions": [{"name": "c", "expression": "namespaceObject == null"}]},
    }
    specs["early"]["validations"] = [{"expression": "false"}]
    policies = []
    for name, spec in specs.items():
        rules = everything()
        rules["resourceRules"][0]["resourceNames"] = [name]
        actions = ["Audit"] if name == "audit" else ["Deny"]
        policies += policy_and_binding(name, spec | {"matchConstraints": rules}, {"validationActions": actions})
    resources = [resource("v1", "ConfigMap", name, OURS) for name in specs]
    ours = our_messages(policies + resources)
    with enforced(api_server, policies):
        theirs = {item["metadata"]["name"]: api_server.dry_run(item).message for item in resources}
    assert ours == {name: {message.partition("forbidden: ")[2]} for name, message in theirs.items()}, theirs
