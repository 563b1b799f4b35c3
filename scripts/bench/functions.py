"""Each function from stdin to stdout, beside the Go function, an earlier release of ours, and the floor."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from . import workloads
from .measure import Command, Job, Setup, measure, print_header, print_row


@dataclass(frozen=True)
class Case:
    function: str
    config: dict[str, object]
    label: str = ""
    least_size: int | None = None
    """It names generated resources, so it needs a generated list of this size."""


def config_map(**data: str) -> dict[str, object]:
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "config"}, "data": data}


def replacements(*pairs: tuple[dict[str, object], dict[str, object]]) -> dict[str, object]:
    listed = [{"source": source, "targets": [target]} for source, target in pairs]
    header = {"apiVersion": "fn.kpt.dev/v1alpha1", "kind": "ApplyReplacements", "metadata": {"name": "config"}}
    return {**header, "replacements": listed}


def zone_of(n: int) -> tuple[dict[str, object], dict[str, object]]:
    source: dict[str, object] = {"kind": "ConfigMap", "name": f"app-{n}", "fieldPath": "data.zone"}
    paths = ["spec.template.spec.containers.[name=main].env.[name=ZONE].value"]
    return source, {"select": {"kind": "Deployment", "name": f"app-{n}"}, "fieldPaths": paths}


LABEL_DEPLOYMENTS: dict[str, object] = {
    "select": {"kind": "Deployment"},
    "fieldPaths": ["metadata.labels.zone"],
    "options": {"create": True},
}

# Every list has it, as a source.
CONTEXT = "- {apiVersion: v1, kind: ConfigMap, metadata: {name: bench-context}, data: {zone: north}}\n"

LABEL_SCRIPT = """
for item in ctx.resource_list["items"]:
    metadata = item["metadata"]
    metadata["labels"] = metadata.get("labels") or {}
    metadata["labels"]["tier"] = "web"
"""

SET_NAMESPACE = Case("set-namespace", config_map(namespace="shop"))

CASES = [
    SET_NAMESPACE,
    Case("set-labels", config_map(tier="web")),
    Case("apply-replacements", replacements(({"name": "bench-context", "fieldPath": "data.zone"}, LABEL_DEPLOYMENTS))),
    Case("apply-replacements", replacements(*map(zone_of, range(200))), ", 200 of them", least_size=800),
    Case("starlark", config_map(source=LABEL_SCRIPT)),
    Case("apply-setters", config_map(replicas="3", tag="2.0")),
]


def inputs(setup: Setup, case: Case) -> dict[str, str]:
    sizes = [size for size in setup.sizes if size >= (case.least_size or 0)]
    lists = {f"{size:,}": workloads.resource_list(size - 1) + CONTEXT for size in sizes}
    return lists | ({"real": setup.real.read_text() + CONTEXT} if setup.real and not case.least_size else {})


def job(setup: Setup, command: Command, items: str, case: Case) -> Job:
    stdin = setup.scratch / f"{case.function}.yaml"
    stdin.write_text(f"{items}functionConfig: {json.dumps(case.config)}\n")
    return Job(command, stdin)


def report(setup: Setup) -> None:
    # The real list holds many packages, whose resources collide when they all move to one namespace.
    os.environ["KRM_ALLOW"] = "duplicate-resource,broken-link"
    cases = [case for case in CASES if not setup.only or case.function in setup.only]
    report_beside(setup, cases, setup.peers, "Go's")
    if setup.baseline:
        report_beside(setup, cases, setup.baseline, "The baseline's")
    report_floor(setup, cases)
    if not setup.only or "kubeconform" in setup.only:
        report_validation(setup)


def report_beside(setup: Setup, cases: list[Case], peers: Path, whose: str) -> None:
    """A function that the folder `peers` lacks gets no row."""
    print_header("Function", "Resources", "CPU ms", whose, "CPU ratio", "Peak MiB", f"{whose} MiB", "Memory ratio")
    for case in (case for case in cases if (peers / case.function).exists()):
        for size, items in inputs(setup, case).items():
            jobs = [job(setup, [folder / case.function], items, case) for folder in (setup.ours, peers)]
            ours, theirs = measure(setup, *jobs)
            cpu = (ours.cpu_ms, theirs.cpu_ms, theirs.cpu_ms / ours.cpu_ms)
            memory = (ours.peak_mib, theirs.peak_mib, theirs.peak_mib / ours.peak_mib)
            print_row(case.function + case.label, size, *cpu, *memory)


def report_floor(setup: Setup, cases: list[Case]) -> None:
    """`dd` with one large block holds the whole list before it writes, as a function must."""
    cases = [case for case in cases if not case.label]
    print_header("Resources", "Input MiB", "The floor's CPU ms", "Its MiB", *(case.function for case in cases))
    for size, items in inputs(setup, SET_NAMESPACE).items():
        copy = job(setup, ["dd", f"bs={2 * len(items)}", "iflag=fullblock"], items, SET_NAMESPACE)
        floor, *ours = measure(setup, copy, *(job(setup, [setup.ours / case.function], items, case) for case in cases))
        ratios = [cost.cpu_ms / floor.cpu_ms for cost in ours]
        print_row(size, len(items.encode()) / 2**20, floor.cpu_ms, floor.peak_mib, *ratios)


def report_validation(setup: Setup) -> None:
    """What checking every field costs, beside a function that edits a few."""
    print_header("Deployments", "kubeconform's CPU ms", "set-labels'", "Ratio")
    cases = [Case("kubeconform", config_map()), Case("set-labels", config_map(tier="web"))]
    for size in setup.sizes:
        items = workloads.resource_list(size, workloads.KINDS[:1])
        checked, edited = measure(setup, *(job(setup, [setup.ours / case.function], items, case) for case in cases))
        print_row(f"{size:,}", checked.cpu_ms, edited.cpu_ms, checked.cpu_ms / edited.cpu_ms)
