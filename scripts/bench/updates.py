"""`krm pkg update` beside `kpt pkg update`, when both sides have changed every Deployment."""

import shutil
from pathlib import Path

from . import workloads
from .measure import Command, Job, Setup, measure, print_header, print_row, run_once

COMMIT = (
    'cd "$0" && git init -qb main && git add -A && git -c user.name=t -c user.email=t commit -qm "$1" && git tag "$1"'
)


def shell(*command: str | Path) -> None:
    job = Job(list(command))
    run_once(job.command, job.stdin)


def replace_in_all(folder: Path, old: str, new: str) -> None:
    for path in folder.glob("app-*.yaml"):
        path.write_text(path.read_text().replace(old, new))


def update_job(program: str | Path, upstream: Path, folder: Path) -> Job:
    """kpt updates only a package below the working folder."""
    folder.mkdir()
    shell(program, "pkg", "get", f"file://{upstream}.git/app@v1", folder / "edited")
    replace_in_all(folder / "edited", "kind: Deployment\n", "kind: Deployment\nlocal: 1\n")

    def reset() -> None:
        shutil.rmtree(folder / "app", ignore_errors=True)
        shutil.copytree(folder / "edited", folder / "app")

    command: Command = ["env", "-C", folder, program, "pkg", "update", "app@v2"]
    return Job(command, before_each=reset)


def report(setup: Setup) -> None:
    print_header("Resources", "CPU ms", "kpt's", "Ratio")
    for count in (100, 1_000):
        upstream, resources = setup.scratch / f"upstream-{count}", list(workloads.resources(count))
        (upstream / "app").mkdir(parents=True)
        for start in range(0, count, 4):
            (upstream / f"app/app-{start}.yaml").write_text("---\n".join(resources[start : start + 4]))
        shell("sh", "-c", COMMIT, upstream, "v1")
        replace_in_all(upstream / "app", "  replicas: ", "  paused: false\n  replicas: ")
        shell("sh", "-c", COMMIT, upstream, "v2")
        programs: dict[str, str | Path] = {"ours": setup.ours / "krm", "kpt": "kpt"}
        jobs = [update_job(program, upstream, setup.scratch / f"{name}-{count}") for name, program in programs.items()]
        ours, theirs = measure(setup, *jobs)
        print_row(f"{count:,}", ours.cpu_ms, theirs.cpu_ms, theirs.cpu_ms / ours.cpu_ms)
