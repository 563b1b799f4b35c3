"""gatekeeper beside the real `opa`, on generated policies and on fields that are missing, null or of another type.

Each program runs once for all pairs of a version. We may fail where OPA answers, but never give another answer.
"""

import json
import os
import random
import re
from collections import defaultdict

import pytest
from support import load, run

PAIRS = int(os.environ.get("REGO_PAIRS", "600"))
SEED = int(os.environ.get("REGO_SEED", "1"))
INPUTS = 20
SPEC = "input.review.object.spec"
VALUES = [None, True, False, 0, 1, 7, 1.5, "", "a", "v1.2.3", "a/b:c", "YQ==\n", "1h", [], ["a", "b"], [1, 2], {"a": 1}]
FIELDS = ["c.name", "c.size", "c.inner.name", f"{SPEC}.name", f"{SPEC}.size"]
CALLS = [
    *["count(X)", "lower(X)", "to_number(X)", "sum(X)", "sort(X)", "is_string(X)", "type_name(X)", "crypto.sha256(X)"],
    *['split(X, "/")', 'concat("-", X)', 'object.get(X, "a", 0)', 'sprintf("%v", [X])', "urlquery.encode(X)"],
    *['glob.match("a/**", ["/"], X)', 'semver.compare(X, "1.5.0")', "base64.is_valid(X)", "time.parse_duration_ns(X)"],
    *["[X]", '{"k": X}', "X[0]", "twice(X)", "[y | y := X[_]]", "{y.name | y := X[_]}"],
]
TESTS = ["A", "not A", "A == B", "A != B", "A < B", "not A == B", "not twice(A)", "[_, A] = [1, B]"]
RULES = {
    "v0": ("twice(x) = [x, x] { x != null }\nfound[HEAD] { BODY }", 'violation[{"msg": json.marshal(x)}] { found[x] }'),
    "v1": (
        "twice(x) := [x, x] if x != null\nfound contains HEAD if { BODY }",
        'violation contains {"msg": json.marshal(x)} if { some x in found }',
    ),
}


def term(rng, calls=0.5):
    field = rng.choice(FIELDS)
    return rng.choice(CALLS).replace("X", field) if rng.random() < calls else field


def policy(rng, version, number):
    # One side is a plain field, so that OPA's type checker never refuses the comparison.
    sides = {"A": term(rng), "B": term(rng, calls=0)}
    test = re.sub("[AB]", lambda side: sides[side[0]], rng.choice(TESTS))
    rules = "\n".join(RULES[version]).replace("HEAD", f"[{term(rng)}]")
    return f"package p{number}\n" + rules.replace("BODY", f"c := {SPEC}.items[_]\n{test}") + "\n"


def fields(rng):
    return {key: rng.choice(VALUES) for key in ("name", "size") if rng.random() < 0.8}


def resource(rng, number):
    items = [{**fields(rng), "inner": rng.choice([fields(rng), fields(rng), None])} for _ in range(3)]
    spec = {**fields(rng), "items": rng.choice([items] * 9 + [None])}
    return {"apiVersion": "example.com/v1", "kind": "Subject", "metadata": {"name": f"r{number}"}, "spec": spec}


def opa_answers(folder, version, policies, resources):
    for number, text in enumerate(policies):
        (folder / f"p{number}.rego").write_text(text)
    query = (
        '[[p, r.metadata.name, v.msg] | r := input[_]; data[p].violation[v] with input as {"review": {"object": r}}]'
    )
    flags = ["--v0-compatible"] if version == "v0" else []
    done = run("opa", "eval", *flags, "-f", "raw", "-I", "-d", folder, query, stdin=json.dumps(resources))
    answers = defaultdict(set)
    for name, subject, message in json.loads(done.stdout):
        answers[name, subject].add(json.dumps(json.loads(message), sort_keys=True))
    return answers


def our_answers(version, policies, resources):
    """The answers, and the pairs on which we failed."""
    items = list(resources)
    for number, text in enumerate(policies):
        code = {"engine": "Rego", "source": {"version": version, "rego": text}}
        target = {"target": "admission.k8s.gatekeeper.sh", "code": [code]}
        template = {"crd": {"spec": {"names": {"kind": f"P{number}"}}}, "targets": [target]}
        for api_version, kind, spec in [
            ("templates.gatekeeper.sh/v1", "ConstraintTemplate", template),
            ("constraints.gatekeeper.sh/v1beta1", f"P{number}", {"match": {"kinds": [{"kinds": ["Subject"]}]}}),
        ]:
            items.append({"apiVersion": api_version, "kind": kind, "metadata": {"name": f"p{number}"}, "spec": spec})
    done = run("gatekeeper", stdin=json.dumps({"kind": "ResourceList", "items": items}), check=False)
    answers, failed = defaultdict(set), set()
    for result in load(done.stdout).get("results", []):
        subject = result["resourceRef"]["name"]
        message, _, name = result["message"].partition("\nviolatedConstraint: ")
        if name:
            answers[name, subject].add(json.dumps(json.loads(message), sort_keys=True))
        else:
            found = re.search(r"against the constraint (p\d+)", message)
            assert found, message
            failed.add((found[1], subject))
    return answers, failed


@pytest.mark.parametrize("version", ["v0", "v1"])
def test_no_answer_differs_in_silence(tmp_path, version):
    rng = random.Random(f"{SEED} {version}")
    policies = [policy(rng, version, number) for number in range(PAIRS // 2 // INPUTS)]
    resources = [resource(rng, number) for number in range(INPUTS)]
    theirs = opa_answers(tmp_path, version, policies, resources)
    ours, failed = our_answers(version, policies, resources)
    print(f"{version}: {len(policies) * INPUTS} pairs, {len(theirs)} with violations, {len(failed)} that we fail on")
    assert theirs
    different = {pair[0]: pair for pair in sorted({*theirs, *ours} - failed) if ours[pair] != theirs[pair]}
    shown = [f"{policies[int(name[1:])]}OPA {theirs[pair]}\nwe {ours[pair]}" for name, pair in different.items()]
    assert not shown, "\n\n".join(shown)
