"""Running one program many times, and printing rows."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Setup:
    ours: Path
    peers: Path
    scratch: Path
    sizes: list[int]
    real: Path | None
    only: list[str]
    seconds: float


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


def measure(
    setup: Setup, command: Command, stdin: Path = Path(os.devnull), before_each: Callable[[], None] = lambda: None
) -> Cost:
    """The medians of as many runs as fit in the time, after one for the memory that also warms the caches."""
    # A child of this process would report this process's memory, if that is larger.
    gnu_time = shutil.which("time") or sys.exit("GNU time is missing; on Debian, install `time`")
    peak = setup.scratch / "peak"
    before_each()
    runs = [run_once([gnu_time, "-f", "%M", "-o", peak, *command], stdin)]
    if runs[0][1] < setup.seconds * 1000:
        runs, end = [], time.monotonic() + setup.seconds
        while len(runs) < 3 or time.monotonic() < end:
            before_each()
            runs.append(run_once(command, stdin))
    cpu, wall = (statistics.median(column) for column in zip(*runs, strict=True))
    return Cost(cpu, wall, int(peak.read_text()) / 1024)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_row(*cells: str | float) -> None:
    shown = [cell if isinstance(cell, str) else f"{cell:,.{int(cell < 100)}f}" for cell in cells]
    print("| " + " | ".join(shown) + " |", flush=True)
