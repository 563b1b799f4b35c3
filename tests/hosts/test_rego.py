"""gatekeeper beside the real `opa`, on generated policies and on fields that are missing, null or of another type.

Each program runs once for all pairs of a version. Every answer must be the same.
"""

import json
import os
import random
import re
from collections import defaultdict
from decimal import Decimal

import pytest
from support import load, run

PAIRS = int(os.environ.get("REGO_PAIRS", "2000"))
SEED = int(os.environ.get("REGO_SEED", "1"))
INPUTS = 20
SPEC = "input.review.object.spec"
# Python and a cluster spell a smaller number differently, so the two programs would not get the same input.
NUMBERS = [0, 1, 2, 7, -3, 0.1, 0.2, 0.3, 1.5, -0.5, 2.5, 1234567.5, 0.0001]
TEXTS = ["", "a", "é b", "v1.2.3", "a/b:c", "YQ==\n", "1h", "100m", "1.5Gi", "007", "10.0.0.0/8", "a: [yes]"]
COLLECTIONS = [[], {}, ["a", "b"], [1, 2], [0.1, 0.2], [{"name": "a"}, 1], {"a": 1}, {"a": 1, "b": {"a": None}}]
VALUES = [None, True, False, *NUMBERS, *TEXTS, *COLLECTIONS]
FIELDS = ["c.name", "c.size", "c.size", "c.inner", "c.inner.name", f"{SPEC}.name", f"{SPEC}.size"]
# In these forms, a capital letter stands for a term, and `@` for a variable that nothing else uses.
TERMS = [
    *["A + B", "A - B", "A * B", "A / B", "A % 2", "A + 0.1", "A * 1.1", "A / 3", "round(A)", "ceil(A)", "floor(A)"],
    *["abs(A)", "sum([A, B, 0.2])", "max([A, B])", "to_number(A)", "units.parse(A)", "units.parse_bytes(A)"],
    *["count(A)", "lower(A)", "sum(A)", "sort(A)", "is_string(A)", "type_name(A)", "crypto.sha256(A)"],
    *['split(A, "/")', 'concat("-", A)', 'object.get(A, "a", B)', "object.union(A, B)", "object.subset(A, B)"],
    *['sprintf("%v %5.1f %d", [A, B])', "urlquery.encode(A)", "substring(A, 1, 2)", "array.slice(A, B, 2)"],
    *['glob.match("a/**", ["/"], A)', 'semver.compare(A, "1.5.0")', "base64.is_valid(A)", "time.parse_duration_ns(A)"],
    *["yaml.marshal(A)", "yaml.unmarshal(A)", "json.marshal(A)", "regex.match(A, B)", "net.cidr_is_valid(A)"],
    *["[A]", '{"k": A}', "{A, B}", "({A} | {B})", "({A, 1} - {B})", "(A == B)", "(A in B)", "F[0]", "F[G]", "F[_]"],
    *["twice(A)", "grade(A)", "only_a(A)", "fallback(A)", "first(A)", "limit", "sizes[F]", "index[F]"],
    *["[@ | @ := F[_]]", "{@.name | @ := F[_]}", "{@: A | F[@]}", "[@ | walk(F, @)]", "[[A] | TEST]"],
]
TESTS = [
    *["A", "A == B", "A != B", "A < B", "A >= B", "A in B", "A + B > 0.3", "[_, A] = [1, B]"],
    *["not A", "not A == B", "not A != B", "not A = B", "not twice(A)", "not A in B", "not F[G]", "not [A] == [B]"],
    *['{"a": _} = A', '{"name": @, "size": @} = c.inner', "[@, _] := A; @ != B", '{"a": 1, "b": {"a": _}} = A'],
    *["some @ in A; @ != B", "some @, _ in A; @ == B", "@ > A; @ = B", "[_, @] := walk(A); @ == B"],
    *["every @ in A { @ != B }", "every @, _ in A { F[@]; TEST }", "count([1 | TEST]) == 0"],
    *[f"limit == F with {SPEC}.size as G", f"not sizes[F] with {SPEC}.items as [c]", "grade(F) == G with count as 1"],
]
RULES = f"""
twice(x) := [x, x] IF {{ x != null }}
grade(x) := count(x) IF {{ count(x) > 1 }} else := x.a IF {{ true }} else := x IF {{ x < 1 }}
only_a({{"a": x}}) := x
first([x, _]) := x
default fallback(_) := "none"
fallback(x) := x + 0.1
default limit := 0.3
limit := {SPEC}.size
index[item.name].at[i] := item.size IF {{ item := {SPEC}.items[i] }}
"""
SETS = {
    "v0": f"""sizes[{SPEC}.items[_].size]
found[HEAD] {{ BODY }}
violation[{{"msg": json.marshal(x)}}] {{
  spec := json.unmarshal(input.review.object.encoded)
  found[x] with input.review.object.spec as spec
}}""",
    "v1": f"""sizes contains {SPEC}.items[_].size
found contains HEAD if {{ BODY }}
violation contains {{"msg": json.marshal(x)}} if {{
  spec := json.unmarshal(input.review.object.encoded)
  some x in found with input.review.object.spec as spec
}}""",
}


def fill(rng, form, depth):
    """Replaces `A` and `B` by terms, `F` and `G` by fields, and `TEST` by a statement."""

    def part(found):
        if found[0] == "TEST":
            return fill(rng, rng.choice(TESTS), depth + 1)
        if found[0] in "AB" and rng.random() < 0.6 / (1 + 2 * depth):
            term = fill(rng, rng.choice(TERMS), depth + 1)
            return f"({term})" if re.match(r"[\w.]+ [-+*/%] ", term) else term
        return rng.choice(FIELDS)

    return re.sub(r"\b([ABFG]|TEST)\b", part, form.replace("@", f"v{rng.randrange(10**9)}"))


def policy(rng, version, number):
    tests = [fill(rng, rng.choice(TESTS), 0) for _ in range(rng.choice([0, 1, 1, 1, 2]))]
    body = "\n".join([f"c := {SPEC}.items[_]", *tests])
    sets = SETS[version].replace("HEAD", f"[c, {fill(rng, rng.choice(['A', *TERMS]), 0)}]").replace("BODY", body)
    if version == "v0":
        return f"package p{number}\nimport future.keywords.every\n{RULES.replace('IF ', '')}{sets}\n"
    return f"package p{number}\n{RULES.replace('IF', 'if')}{sets}\n"


def fields(rng):
    choices = {"name": VALUES, "size": rng.choice([NUMBERS, VALUES])}
    return {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.85}


def resource(rng, number):
    items = [{**fields(rng), "inner": rng.choice([fields(rng), *rng.sample(COLLECTIONS, 2), None])} for _ in range(3)]
    spec = {**fields(rng), "items": rng.choice([items] * 9 + [None])}
    # As text, the spec keeps the null fields that a cluster would drop before any policy saw them.
    metadata = {"name": f"r{number}"}
    return {"apiVersion": "example.com/v1", "kind": "Subject", "metadata": metadata, "encoded": json.dumps(spec)}


def normal(message):
    """The same text for equal values. A number keeps all its digits."""

    def number(text):
        return f"#{(Decimal(text) + 0).normalize()}"

    return json.dumps(json.loads(message, parse_int=number, parse_float=number), sort_keys=True)


def flags_of(version):
    return ["--v0-compatible"] if version == "v0" else []


def accepted_by_opa(folder, version, policies):
    """Leaves in the folder the policies that OPA compiles."""
    for name, text in policies.items():
        (folder / f"{name}.rego").write_text(text)
    while (done := run("opa", "check", *flags_of(version), "--max-errors=-1", folder, check=False)).returncode:
        refused = set(re.findall(r"(p\d+\.rego):\d+: rego_(?:type|unsafe_var)_error", done.stderr))
        assert refused, done.stderr
        for name in refused:
            (folder / name).unlink()
    return {name: text for name, text in policies.items() if (folder / f"{name}.rego").exists()}


def opa_answers(folder, version, resources):
    query = (
        '[[p, r.metadata.name, v.msg] | r := input[_]; data[p].violation[v] with input as {"review": {"object": r}}]'
    )
    done = run("opa", "eval", *flags_of(version), "-f", "raw", "-I", "-d", folder, query, stdin=json.dumps(resources))
    answers = defaultdict(set)
    for name, subject, message in json.loads(done.stdout):
        answers[name, subject].add(normal(message))
    return answers


def our_results(version, policies, resources):
    items = list(resources)
    for name, text in policies.items():
        code = {"engine": "Rego", "source": {"version": version, "rego": text}}
        target = {"target": "admission.k8s.gatekeeper.sh", "code": [code]}
        template = {"crd": {"spec": {"names": {"kind": name.upper()}}}, "targets": [target]}
        for api_version, kind, spec in [
            ("templates.gatekeeper.sh/v1", "ConstraintTemplate", template),
            ("constraints.gatekeeper.sh/v1beta1", name.upper(), {"match": {"kinds": [{"kinds": ["Subject"]}]}}),
        ]:
            items.append({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
    done = run("gatekeeper", stdin=json.dumps({"kind": "ResourceList", "items": items}), check=False)
    return load(done.stdout).get("results", [])


def our_answers(version, policies, resources):
    answers = defaultdict(set)
    for result in our_results(version, policies, resources):
        message, _, name = result["message"].partition("\nviolatedConstraint: ")
        assert name, result
        answers[name, result["resourceRef"]["name"]].add(normal(message))
    return answers


@pytest.mark.parametrize("version", ["v0", "v1"])
def test_no_answer_differs(tmp_path, version):
    rng = random.Random(f"{SEED} {version}")
    generated = {f"p{number}": policy(rng, version, number) for number in range(PAIRS // 2 // INPUTS)}
    policies = accepted_by_opa(tmp_path, version, generated)
    resources = [resource(rng, number) for number in range(INPUTS)]
    theirs = opa_answers(tmp_path, version, resources)
    ours = our_answers(version, policies, resources)
    print(f"{version}: {len(policies) * INPUTS} pairs, {len(theirs)} with violations")
    assert len(policies) > len(generated) / 2 and len(theirs) > len(policies)
    different = {pair[0]: pair for pair in sorted({*theirs, *ours}) if ours[pair] != theirs[pair]}
    shown = [
        f"{policies[name]}only OPA: {theirs[pair] - ours[pair]}\nonly we: {ours[pair] - theirs[pair]}"
        for name, pair in different.items()
    ]
    assert not shown, "\n\n".join(shown)


def test_what_is_refused_for_its_types_is_refused_by_opa(tmp_path, monkeypatch):
    """With literals in the place of most fields, many statements can never hold."""
    literals = ["1", '"a"', "true", "null", "[1]", '["a"]', "[]", '{"a"}', '{"a": 1}', "limit", "sizes", "index"]
    monkeypatch.setattr(f"{__name__}.FIELDS", [*FIELDS, *(f"literal{n}" for n in range(len(literals)))])
    constants = "".join(f"literal{number} := {text}\n" for number, text in enumerate(literals))
    rng = random.Random(SEED)
    generated = {f"p{number}": policy(rng, "v1", number) + constants for number in range(PAIRS // 4)}
    results = our_results("v1", generated, [])
    ours = {result["resourceRef"]["name"]: result["message"] for result in results if result["severity"] == "error"}
    accepted = accepted_by_opa(tmp_path, "v1", generated)
    print(f"OPA refuses {len(generated) - len(accepted)} of {len(generated)}, and we {len(ours)}")
    wrong = [f"{accepted[name]}{message}" for name, message in ours.items() if name in accepted]
    assert not wrong, "\n\n".join(wrong)
    assert len(ours) > (len(generated) - len(accepted)) * 2 / 3
