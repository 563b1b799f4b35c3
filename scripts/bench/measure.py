"""Running one program many times, and printing rows."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

Command = Sequence[str | Path]
TURNS = 5


@dataclass(frozen=True)
class Setup:
    ours: Path
    peers: Path
    baseline: Path | None
    scratch: Path
    sizes: list[int]
    real: Path | None
    policies: Path | None
    only: list[str]
    seconds: float


@dataclass(frozen=True)
class Job:
    command: Command
    stdin: Path = Path(os.devnull)
    before_each: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class Cost:
    cpu_ms: float
    wall_ms: float
    peak_mib: float


def run_once(command: Command, stdin: Path) -> tuple[float, float]:
    """The CPU and wall time of one run, its children included, in milliseconds."""
    with stdin.open("rb") as source:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {child.returncode}")
    return (usage.ru_utime + usage.ru_stime) * 1000, wall * 1000


def take_turn(setup: Setup, job: Job) -> Cost:
    """One run for the memory, which also warms the caches, and the median of as many more as fit in the turn."""
    # A child of this process would report this process's memory, if that is larger.
    gnu_time = shutil.which("time") or sys.exit("GNU time is missing; on Debian, install `time`")
    peak, seconds = setup.scratch / "peak", setup.seconds / TURNS
    job.before_each()
    runs = [run_once([gnu_time, "-f", "%M", "-o", peak, *job.command], job.stdin)]
    if runs[0][1] < seconds * 1000:
        runs, end = [], time.monotonic() + seconds
        while not runs or time.monotonic() < end:
            job.before_each()
            runs.append(run_once(job.command, job.stdin))
    cpu, wall = map(statistics.median, zip(*runs, strict=True))
    return Cost(cpu, wall, int(peak.read_text()) / 1024)


def measure(setup: Setup, *jobs: Job) -> list[Cost]:
    """Each job's median turn. They alternate, so that a machine whose speed drifts favours none."""
    turns = [[astuple(take_turn(setup, job)) for job in jobs] for _ in range(TURNS)]
    return [Cost(*map(statistics.median, zip(*own, strict=True))) for own in zip(*turns, strict=True)]


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_row(*cells: str | float) -> None:
    shown = [cell if isinstance(cell, str) else f"{cell:,.{int(cell < 100) + int(cell < 3)}f}" for cell in cells]
    print("| " + " | ".join(shown) + " |", flush=True)
