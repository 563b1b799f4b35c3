"""Each function from stdin to stdout, beside the Go function."""

import json
from dataclasses import dataclass
from pathlib import Path

from . import workloads
from .measure import Cost, Setup, measure, print_header, print_row


@dataclass(frozen=True)
class Case:
    function: str
    config: dict[str, object]


def config_map(**data: str) -> dict[str, object]:
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "config"}, "data": data}


CASES = [
    Case("set-namespace", config_map(namespace="shop")),
    Case("set-labels", config_map(tier="web")),
]

# It does the least of the Go functions, so its cost is mostly that of their shared SDK.
STAND_IN = CASES[0]


def inputs(setup: Setup) -> dict[str, str]:
    lists = {f"{size:,}": workloads.resource_list(size) for size in setup.sizes}
    return lists | ({"real": setup.real.read_text()} if setup.real else {})


def cost(setup: Setup, program: Path, items: str, case: Case) -> Cost:
    stdin = setup.scratch / "list.yaml"
    stdin.write_text(f"{items}functionConfig: {json.dumps(case.config)}\n")
    return measure(setup, [program], stdin)


def report(setup: Setup) -> None:
    print_header("Function", "Resources", "Peer", "CPU ms", "Peer's", "Ratio", "Peak MiB", "Peer's", "Ratio")
    lists = inputs(setup)
    for case in (case for case in CASES if not setup.only or case.function in setup.only):
        peer = case if (setup.peers / case.function).exists() else STAND_IN
        for size, items in lists.items():
            ours = cost(setup, setup.ours / case.function, items, case)
            theirs = cost(setup, setup.peers / peer.function, items, peer)
            cpu = (ours.cpu_ms, theirs.cpu_ms, theirs.cpu_ms / ours.cpu_ms)
            memory = (ours.peak_mib, theirs.peak_mib, theirs.peak_mib / ours.peak_mib)
            print_row(case.function, size, f"Go {peer.function}", *cpu, *memory)
