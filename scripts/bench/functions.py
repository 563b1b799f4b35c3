"""Each function from stdin to stdout, beside the Go function."""

import json
from dataclasses import dataclass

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

CASES = [
    Case("set-namespace", config_map(namespace="shop")),
    Case("set-labels", config_map(tier="web")),
    Case("apply-replacements", replacements(({"name": "bench-context", "fieldPath": "data.zone"}, LABEL_DEPLOYMENTS))),
    Case("apply-replacements", replacements(*map(zone_of, range(200))), ", 200 of them", least_size=800),
    Case("starlark", config_map(source=LABEL_SCRIPT)),
    Case("apply-setters", config_map(replicas="3", tag="2.0")),
]

# It does the least of the Go functions, so its cost is mostly that of their shared SDK.
STAND_IN = CASES[0]


def inputs(setup: Setup, case: Case) -> dict[str, str]:
    sizes = [size for size in setup.sizes if size >= (case.least_size or 0)]
    lists = {f"{size:,}": workloads.resource_list(size - 1) + CONTEXT for size in sizes}
    return lists | ({"real": setup.real.read_text() + CONTEXT} if setup.real and not case.least_size else {})


def job(setup: Setup, command: Command, items: str, case: Case) -> Job:
    stdin = setup.scratch / f"{case.function}.yaml"
    stdin.write_text(f"{items}functionConfig: {json.dumps(case.config)}\n")
    return Job(command, stdin)


def report(setup: Setup) -> None:
    cpu_titles, memory_titles = ("CPU ms", "Go's", "CPU ratio"), ("Peak MiB", "Go's MiB", "Memory ratio")
    print_header("Function", "Resources", "Go peer", *cpu_titles, *memory_titles)
    for case in (case for case in CASES if not setup.only or case.function in setup.only):
        peer = case if (setup.peers / case.function).exists() else STAND_IN
        for size, items in inputs(setup, case).items():
            our_job = job(setup, [setup.ours / case.function], items, case)
            ours, theirs = measure(setup, our_job, job(setup, [setup.peers / peer.function], items, peer))
            cpu = (ours.cpu_ms, theirs.cpu_ms, theirs.cpu_ms / ours.cpu_ms)
            memory = (ours.peak_mib, theirs.peak_mib, theirs.peak_mib / ours.peak_mib)
            print_row(case.function + case.label, size, peer.function, *cpu, *memory)
    report_floor(setup)
    if not setup.only or "kubeconform" in setup.only:
        report_validation(setup)


def report_floor(setup: Setup) -> None:
    """`dd` with one large block holds the whole list before it writes, as a function must."""
    print_header("The floor", "CPU ms", "Peak MiB")
    for size, items in inputs(setup, STAND_IN).items():
        [floor] = measure(setup, job(setup, ["dd", f"bs={2 * len(items)}", "iflag=fullblock"], items, STAND_IN))
        print_row(size, floor.cpu_ms, floor.peak_mib)


def report_validation(setup: Setup) -> None:
    """What checking every field costs, beside a function that edits a few."""
    print_header("Deployments", "kubeconform's CPU ms", "set-labels'", "Ratio")
    cases = [Case("kubeconform", config_map()), Case("set-labels", config_map(tier="web"))]
    for size in setup.sizes:
        items = workloads.resource_list(size, workloads.KINDS[:1])
        checked, edited = measure(setup, *(job(setup, [setup.ours / case.function], items, case) for case in cases))
        print_row(f"{size:,}", checked.cpu_ms, edited.cpu_ms, checked.cpu_ms / edited.cpu_ms)
