"""The validators that run policies, on more and more Deployments."""

import json
import re
from pathlib import Path

import yaml

from . import workloads
from .measure import Job, Setup, measure, print_header, print_row

OPA_QUERY = """[found.msg |
    review := input.reviews[_]
    [template, parameters] := input.constraints[_]
    data.templates[template].violation[found] with input as {"review": review, "parameters": parameters}
]"""


def report(setup: Setup) -> None:
    """The policies must only warn, since a run that fails ends the benchmark."""
    if setup.policies is None:
        return
    print_header("Function", "Deployments", "CPU ms", "Peak MiB")
    for file in sorted(setup.policies.glob("*.yaml")):
        policies = "".join(f"- {json.dumps(item)}\n" for item in yaml.safe_load_all(file.read_text()))
        for size in setup.sizes:
            stdin = setup.scratch / file.name
            stdin.write_text(workloads.resource_list(size, workloads.KINDS[:1]) + policies)
            [cost] = measure(setup, Job([setup.ours / file.stem], stdin))
            print_row(file.stem, f"{size:,}", cost.cpu_ms, cost.peak_mib)
    if (setup.peers / "opa").exists():
        report_beside_opa(setup, setup.policies / "gatekeeper.yaml")


def report_beside_opa(setup: Setup, file: Path) -> None:
    """Both programs check the same Deployments against every constraint, so the constraints must match all."""
    items = list(yaml.safe_load_all(file.read_text()))
    folder = setup.scratch / "opa"
    folder.mkdir()
    constraints = []
    for number, template in enumerate(item for item in items if item["kind"] == "ConstraintTemplate"):
        [target] = template["spec"]["targets"]
        # Gatekeeper keeps the templates apart by renaming their packages, and so do we.
        rego = re.sub(r"(?m)^\s*package .*", f"package templates.t{number}", target["rego"], count=1)
        for index, text in enumerate([rego, *target.get("libs", [])]):
            renamed = re.sub(r"(package |data\.)lib\b", rf"\1libs.t{number}", text)
            (folder / f"t{number}-{index}.rego").write_text(renamed)
        kind = template["spec"]["crd"]["spec"]["names"]["kind"]
        constraints += [[f"t{number}", item["spec"].get("parameters", {})] for item in items if item["kind"] == kind]
    policies = "".join(f"- {json.dumps(item)}\n" for item in items)
    print_header("Deployments", "Constraints", "gatekeeper's CPU ms", "opa's CPU ms", "CPU ratio", "The baseline's ms")
    for size in setup.sizes:
        ours, theirs = setup.scratch / "ours.yaml", setup.scratch / "theirs.json"
        ours.write_text(workloads.resource_list(size, workloads.KINDS[:1]) + policies)
        objects = [yaml.load(text, yaml.CSafeLoader) for text in workloads.resources(size, workloads.KINDS[:1])]
        kind = {"group": "apps", "version": "v1", "kind": "Deployment"}
        reviews = [{"kind": kind, "operation": "CREATE", "object": each} for each in objects]
        theirs.write_text(json.dumps({"reviews": reviews, "constraints": constraints}))
        jobs = [
            Job([setup.ours / "gatekeeper"], ours),
            Job([setup.peers / "opa", "eval", "--v0-compatible", "-f", "raw", "-I", "-d", folder, OPA_QUERY], theirs),
            *([Job([setup.baseline / "gatekeeper"], ours)] if setup.baseline else []),
        ]
        own, opa, *baseline = (cost.cpu_ms for cost in measure(setup, *jobs))
        print_row(f"{size:,}", str(len(constraints)), own, opa, opa / own, baseline[0] if baseline else "")
