"""`krm render` beside `kpt fn render`, which runs the Go function where there is one, and else our binary."""

import itertools
import shutil
from collections.abc import Callable
from pathlib import Path

from . import workloads
from .measure import Command, Job, Setup, measure, print_header, print_row

STEPS = [("set-namespace", "namespace: shop"), ("set-labels", "tier: web"), ("set-annotations", "owner: tides")]


Executor = Callable[[str], str]


def write_package(folder: Path, count: int, step: Executor) -> None:
    folder.mkdir(parents=True)
    steps = "".join(f"  - {step(name)}\n    configMap: {{{data}}}\n" for name, data in STEPS)
    local = "annotations: {config.kubernetes.io/local-config: 'true'}"
    header = f"apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {{name: {folder.name}, {local}}}\n"
    (folder / "Kptfile").write_text(f"{header}pipeline:\n  mutators:\n{steps}")
    resources = iter(workloads.resources(count))
    for number in range(0, count, len(workloads.KINDS)):
        (folder / f"app-{number}.yaml").write_text("---\n".join(itertools.islice(resources, len(workloads.KINDS))))


def job(setup: Setup, command: Command, step: Executor, count: int, subpackages: int = 0) -> Job:
    """Every run starts from a package that has never been rendered, so every file is written."""
    package = setup.scratch / "package"

    def reset() -> None:
        for folder in (package, setup.scratch / "copy"):
            shutil.rmtree(folder, ignore_errors=True)
        (setup.scratch / "copy").mkdir()
        write_package(package, count, step)
        for number in range(subpackages):
            write_package(package / f"sub-{number}", 10, step)

    return Job([*command, package], before_each=reset)


def wall_ms(setup: Setup, *jobs: Job) -> list[float]:
    return [cost.wall_ms for cost in measure(setup, *jobs)]


def report(setup: Setup) -> None:
    def binary(name: str) -> str:
        return f"exec: {(setup.peers if (setup.peers / name).exists() else setup.ours) / name}"

    image = "image: {}".format
    krm: Command = [setup.ours / "krm", "render"]
    # It reads and writes every file, and does nothing else.
    copy: Command = ["cp", "-r", "-t", setup.scratch / "copy"]
    print_header("Render", "Wall ms", "kpt's", "Ratio", "The floor")
    for size in setup.sizes:
        jobs = [job(setup, command, image, size) for command in (krm, copy)]
        if size > 1_000:
            # kpt's time grows with the square of the size.
            ours, floor = wall_ms(setup, *jobs)
            print_row(f"{size:,} resources", ours, "", "", floor)
            continue
        kpt = job(setup, ["kpt", "fn", "render", "--allow-exec"], binary, size)
        ours, floor, theirs = wall_ms(setup, *jobs, kpt)
        print_row(f"{size:,} resources", ours, theirs, theirs / ours, floor)
    for count in (10, 100, 1_000):
        ours, floor = wall_ms(setup, *(job(setup, command, image, 0, count) for command in (krm, copy)))
        print_row(f"{count:,} subpackages of 10", ours, "", "", floor)
    if setup.baseline:
        print_header("Render", "Wall ms", "The baseline's", "Ratio")
        commands: list[Command] = [krm, [setup.baseline / "krm", "render"]]
        for size in setup.sizes:
            ours, theirs = wall_ms(setup, *(job(setup, command, image, size) for command in commands))
            print_row(f"{size:,} resources", ours, theirs, theirs / ours)
