"""Strict kubeconform and a real API server agree about types, unknown fields and duplicate keys.

Each case is a valid resource with one more field, which is chosen from the server's own OpenAPI description.
"""

import copy
import os
import random
import re
import time
from collections import Counter

from api_server import PATIENCE_SECONDS, api_root
from support import dump_all, load, load_all, run

CASES = int(os.environ.get("KRM_ROUNDS", 600))

POD = "{containers: [{name: web, image: web}], restartPolicy: %s}"
WORKLOAD = "{selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: %s}}" % (
    POD % "Always"
)
JOB = "{template: {spec: %s}}" % (POD % "Never")
RESOURCES = load_all(f"""
{{apiVersion: v1, kind: Pod, spec: {POD % "Always"}}}
--- {{apiVersion: v1, kind: ConfigMap}}
--- {{apiVersion: v1, kind: Secret}}
--- {{apiVersion: v1, kind: ServiceAccount}}
--- {{apiVersion: v1, kind: ResourceQuota}}
--- {{apiVersion: v1, kind: Service, spec: {{ports: [{{port: 80}}]}}}}
--- {{apiVersion: apps/v1, kind: Deployment, spec: {WORKLOAD}}}
--- {{apiVersion: apps/v1, kind: StatefulSet, spec: {WORKLOAD}}}
--- {{apiVersion: apps/v1, kind: DaemonSet, spec: {WORKLOAD}}}
--- {{apiVersion: batch/v1, kind: CronJob, spec: {{schedule: "@daily", jobTemplate: {{spec: {JOB}}}}}}}
--- {{apiVersion: policy/v1, kind: PodDisruptionBudget}}
--- {{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {{podSelector: {{}}}}}}
--- {{apiVersion: rbac.authorization.k8s.io/v1, kind: Role}}
--- {{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: tides.example/disk}}
--- {{apiVersion: types.tides.example/v1, kind: Kiln}}
--- {{apiVersion: types.tides.example/v1, kind: Kiln, spec: {{size: 1}}}}
""")
DEFINITION = load("""
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.types.tides.example}
spec:
  group: types.tides.example
  scope: Namespaced
  names: {kind: Kiln, plural: kilns}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer}
              heat: {type: number}
              lit: {type: boolean}
              port: {x-kubernetes-int-or-string: true}
              zones: {type: array, items: {type: string}}
              tags: {type: object, additionalProperties: {type: string}}
              door: {type: object, properties: {side: {type: string}}}
              notes: {type: object, x-kubernetes-preserve-unknown-fields: true}
""")

# Values as people write them, by the type that kubectl reads.
SPELLINGS = {
    "string": ["text", '"3"', '"on"', "2025-01-31", "12:30", "!!str 5"],
    "integer": ["3", "3.0", "0440", "0x1F", "1_000", "1e3"],
    "number": ["0.5"],
    "boolean": ["true", "yes", "Off", "n"],
    "array": ["[]", "[1]", "[text]"],
    # These digits also pass as a quantity and as base64.
    "object": ["{}", "{misspelt: '1234'}", "{name: '1234', name: '5678'}"],
    "null": ["null", "~"],
}
PLACEHOLDER = "PLACEHOLDER"

OUR_FAULT = re.compile(r"got \w+, want|additional properties|duplicate key")
SERVER_FAULT = re.compile(r"cannot be handled as|strict decoding error|must be of type")


def is_about_types(resource, message):
    """In a built-in kind, a required field that is null counts as missing, which a server finds only later."""
    is_missing = message.startswith("got null") and resource["kind"] != "Kiln"
    return OUR_FAULT.search(message) and not is_missing


def server_schemas(api_server, api_version):
    """The server describes a new kind a moment after it starts to serve it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (answer := api_server.request("GET", f"/openapi/v3{api_root(api_version)}")).accepted:
        assert time.monotonic() < deadline, answer.message
        time.sleep(0.1)
    return answer.body["components"]["schemas"]


def resolved(schemas, schema):
    reference = schema.get("allOf", [schema])[0].get("$ref")
    return (reference, schemas[reference.rpartition("/")[2]]) if reference else ("", schema)


def with_random_field(rng, schemas, resource):
    """The resource's text with one more field, or None if only a server can judge that field's text."""
    resource = copy.deepcopy(resource)
    group, _, version = resource["apiVersion"].rpartition("/")
    kind = {"group": group, "version": version, "kind": resource["kind"]}
    schema = next(schema for schema in schemas.values() if kind in schema.get("x-kubernetes-group-version-kind", []))
    parent = resource
    while True:
        if "properties" in schema:
            keys = sorted(set(schema["properties"]) - {"apiVersion", "kind", "status", "managedFields"})
            key = "spec" if "spec" in keys and rng.random() < 0.8 else rng.choice(keys)
            name, schema = resolved(schemas, schema["properties"][key])
        elif "items" in schema:
            key, (name, schema) = 0, resolved(schemas, schema["items"])
            parent[:1] = parent[:1] or [None]
        else:
            key, (name, schema) = "key", resolved(schemas, schema["additionalProperties"])
        if not ({"properties", "items", "additionalProperties"} & set(schema)) or rng.random() < 0.15:
            break
        existing = parent[key] if key == 0 else parent.get(key)
        parent[key] = existing or ([] if "items" in schema else {})
        parent = parent[key]

    type_name = schema["type"] if "type" in schema and rng.random() < 0.5 else rng.choice(sorted(SPELLINGS))
    has_own_syntax = name.endswith("Quantity") or schema.get("format") in ("byte", "date-time")
    if has_own_syntax and type_name == "string":
        return None
    # Go's decoder also takes a list of numbers for bytes, though the schema asks for a string.
    if schema.get("format") == "byte" and type_name == "array":
        return None
    parent[key] = PLACEHOLDER
    return dump_all([resource]).replace(PLACEHOLDER, rng.choice(SPELLINGS[type_name]))


def test_strict_kubeconform_agrees_with_the_server(api_server, tmp_path):
    assert api_server.create(DEFINITION).accepted
    rng, descriptions, cases = random.Random(1), {}, {}
    for resource in RESOURCES:
        resource["metadata"] = {"name": "tides"}
        assert api_server.dry_run(resource).message == ""
        if resource["apiVersion"] not in descriptions:
            descriptions[resource["apiVersion"]] = server_schemas(api_server, resource["apiVersion"])
    while len(cases) < CASES:
        resource = rng.choice(RESOURCES)
        if text := with_random_field(rng, descriptions[resource["apiVersion"]], resource):
            cases[f"{len(cases)}.yaml"] = resource, text
    for file, (_, text) in cases.items():
        (tmp_path / file).write_text(text)
    (tmp_path / "definition.yaml").write_text(dump_all([DEFINITION]))

    output = run("kubeconform", "definition.yaml", *cases, "strict=true", cwd=tmp_path, check=False).stdout
    results = load("results:" + output.rpartition("\nresults:")[2])["results"]
    errors = [(result["file"]["path"], result["message"]) for result in results if result["severity"] == "error"]
    ours = {file: message for file, message in errors if is_about_types(cases[file][0], message)}

    counts, disagreements = Counter(), []
    for file, (resource, text) in cases.items():
        answer = api_server.dry_run(resource, text=text)
        is_faulty = bool(SERVER_FAULT.search(answer.message))
        counts["faulty" if is_faulty else "accepted" if answer.accepted else "refused for another reason"] += 1
        if is_faulty != (file in ours):
            disagreements.append(f"{text}kubeconform: {ours.get(file)}\nserver: {answer.message}\n")
    print(dict(counts))
    assert not disagreements, "\n".join(disagreements)
    assert min(counts["faulty"], counts["accepted"]) > CASES / 5
