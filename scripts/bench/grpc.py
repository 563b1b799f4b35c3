"""Load on a gRPC server on loopback, by h2load."""

import contextlib
import json
import re
import statistics
import struct
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .measure import Command, Setup

IN_FLIGHT = 8


@dataclass(frozen=True)
class Load:
    calls_per_second: float
    p50_ms: float
    p99_ms: float
    peak_mib: float


def field(number: int, content: bytes | str) -> bytes:
    """One length-delimited field of a protobuf message."""
    data = content.encode() if isinstance(content, str) else content
    length, prefix = len(data), bytearray([number << 3 | 2])
    while length >= 128:
        prefix.append(length & 127 | 128)
        length >>= 7
    return bytes([*prefix, length]) + data


@contextlib.contextmanager
def server(setup: Setup, command: Command) -> Iterator[tuple[int, str]]:
    """Its process id, and the address in its first line of log."""
    log = setup.scratch / "server.log"
    with log.open("w") as stderr, subprocess.Popen(command, stderr=stderr) as process:
        try:
            while "\n" not in log.read_text() and process.poll() is None:
                time.sleep(0.02)
            yield process.pid, json.loads(log.read_text().splitlines()[0])["address"]
        finally:
            process.terminate()


def load(setup: Setup, command: Command, method: str, message: bytes, least_answer: int) -> Load:
    """h2load does not read gRPC statuses, so the size of the answers shows that the calls passed."""
    request, latencies = setup.scratch / "request", setup.scratch / "latencies"
    request.write_bytes(struct.pack(">BI", 0, len(message)) + message)
    latencies.unlink(missing_ok=True)
    with server(setup, command) as (pid, address):
        h2load = [
            "h2load",
            f"-D{max(setup.seconds, 1):.0f}",
            f"-m{IN_FLIGHT}",
            f"-d{request}",
            f"--log-file={latencies}",
        ]
        h2load += ["-Hcontent-type: application/grpc", "-Hte: trailers", f"http://{address}/{method}"]
        summary = subprocess.run(h2load, check=True, capture_output=True, text=True).stdout
        peak_kib = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    times = [int(line.split()[2]) / 1000 for line in latencies.read_text().splitlines()]
    if int(re.findall(r"\((\d+)\) data", summary)[0]) < least_answer * len(times):
        sys.exit(f"{command[0]} did not answer in full")
    percentiles = statistics.quantiles(times, n=100)
    return Load(
        float(re.findall(r"([\d.]+) req/s", summary)[0]), percentiles[49], percentiles[98], int(peak_kib) / 1024
    )
