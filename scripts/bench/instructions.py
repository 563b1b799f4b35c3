"""Instructions, as callgrind counts them. Unlike times, they hardly vary from run to run."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from . import functions, workloads

RESOURCES = 1_000
FILES = 100

KPTFILE = """\
apiVersion: kpt.dev/v1
kind: Kptfile
metadata: {name: shop, annotations: {config.kubernetes.io/local-config: 'true'}}
pipeline:
  mutators:
  - {image: set-namespace, configMap: {namespace: shop}}
  - {image: set-labels, configMap: {tier: web}}
  - {image: apply-setters, configMap: {replicas: '3', tag: '2.0'}}
"""


def count(command: list[str | Path], folder: Path, stdin: str = "") -> float:
    """In millions. Idle threads spin for a while, so their number is fixed."""
    done = subprocess.run(
        ["valgrind", "--tool=callgrind", "--callgrind-out-file=callgrind.out", "--log-file=log", *command],
        input=stdin,
        cwd=folder,
        env={**os.environ, "RAYON_NUM_THREADS": "2"},
        capture_output=True,
        text=True,
    )
    collected = re.search(r"Collected : (\d+)", (folder / "log").read_text())
    if done.returncode or not collected:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return int(collected[1]) / 1e6


def write_deployments(package: Path, resources: int, files: int) -> None:
    package.mkdir()
    (package / "Kptfile").write_text(KPTFILE)
    deployments = workloads.resources(resources, workloads.KINDS[:1])
    for number in range(files):
        (package / f"app-{number}.yaml").write_text("---\n".join(deployments[number::files]))


def measure(binaries: Path, folder: Path) -> Iterator[tuple[str, float]]:
    write_deployments(folder / "shop", RESOURCES, FILES)
    yield "render", count([binaries / "krm", "render", "shop"], folder)
    items = workloads.resource_list(RESOURCES - 1) + functions.CONTEXT
    for case in (case for case in functions.CASES if not case.label):
        stdin = f"{items}functionConfig: {json.dumps(case.config)}\n"
        yield case.function, count([binaries / case.function], folder, stdin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("dist/bin"), help="folder of our binaries")
    parser.add_argument("--budget", type=Path, help="a TOML file with the most millions for each row")
    options = parser.parse_args()
    budget = tomllib.loads(options.budget.read_text()) if options.budget else None
    over = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, millions in measure(options.bin.resolve(), Path(scratch)):
            print(f"{millions:8.1f} million  {name}" + (f" (budget {budget[name]})" if budget else ""))
            if budget and millions > budget[name]:
                over.append(name)
    if over:
        sys.exit(f"over the budget of {options.budget}: {', '.join(over)}; profile with callgrind_annotate")
