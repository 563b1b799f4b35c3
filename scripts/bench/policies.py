"""The validators that run policies, on more and more Deployments."""

import json

import yaml

from . import workloads
from .measure import Job, Setup, measure, print_header, print_row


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
