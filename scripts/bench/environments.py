"""Checking many environments of one base, beside `kustomize build` on each."""

from pathlib import Path

from . import workloads
from .measure import Job, Setup, measure, print_header, print_row, run_once

RESOURCES = 100
LOOP = 'for environment in "$0"/env-*; do kustomize build "$environment" || exit; done'
PATCHES = """patches:
- target: {kind: Deployment, name: '.*-0'}
  patch: |
    kind: Deployment
    metadata: {name: any}
    spec: {replicas: 7}
"""
KPTFILE = """apiVersion: kpt.dev/v1
kind: Kptfile
metadata: {{name: {name}}}
pipeline:
  mutators:
  - {{image: include, configMap: {{path: ../base}}}}
  - {{image: patch, configPath: patches.yaml}}
  - {{image: set-namespace, configMap: {{namespace: {name}}}}}
  - {{image: set-labels, configMap: {{stage: {name}}}}}
"""
KUSTOMIZATION = """resources: [../base]
namespace: {name}
labels: [{{pairs: {{stage: {name}}}, includeSelectors: true}}]
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_repositories(ours: Path, theirs: Path, count: int) -> None:
    resources, size = list(workloads.resources(RESOURCES)), len(workloads.KINDS)
    files = {f"app-{start}.yaml": "---\n".join(resources[start : start + size]) for start in range(0, RESOURCES, size)}
    for file, text in files.items():
        write(ours / "base" / file, text)
        write(theirs / "base" / file, text)
    write(theirs / "base/kustomization.yaml", f"resources: [{', '.join(files)}]\n")
    header = "apiVersion: fn.kpt.dev/v1alpha1\nkind: Patch\nmetadata: {name: patches}\n"
    for name in (f"env-{number}" for number in range(count)):
        write(ours / name / "Kptfile", KPTFILE.format(name=name))
        write(ours / name / "patches.yaml", header + PATCHES)
        write(theirs / name / "kustomization.yaml", KUSTOMIZATION.format(name=name) + PATCHES)


def report(setup: Setup) -> None:
    print_header("Environments", "CPU ms", "kustomize's", "Ratio")
    for count in (10, 100):
        ours, theirs = setup.scratch / f"ours-{count}", setup.scratch / f"theirs-{count}"
        write_repositories(ours, theirs, count)
        render = Job([setup.ours / "krm", "render", "--recursive", "--root", ours, ours])
        run_once(render.command, render.stdin)
        check, build = measure(setup, Job([*render.command, "--check"]), Job(["bash", "-c", LOOP, theirs]))
        print_row(f"{count}", check.cpu_ms, build.cpu_ms, build.cpu_ms / check.cpu_ms)
