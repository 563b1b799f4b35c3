"""`krm serve` with a built-in, beside the same server starting the Go binary for each call, as Porch's runner does."""

import json
from pathlib import Path

from . import grpc, workloads
from .functions import SET_NAMESPACE
from .measure import Command, Setup, print_header, print_row

METHOD = "evaluator.FunctionEvaluator/EvaluateFunction"
IMAGE = "gcr.io/kpt-fn/set-namespace:v0.4"
SIZES = (0, 10, 100)


def load(setup: Setup, binaries: Path, size: int, flags: list[str]) -> grpc.Load:
    serve: Command = [binaries / "krm", "serve", "--address=127.0.0.1:0", "--metrics-address=127.0.0.1:0", *flags]
    items = f"{workloads.resource_list(size)}functionConfig: {json.dumps(SET_NAMESPACE.config)}\n"
    message = grpc.field(1, items) + grpc.field(2, IMAGE)
    return grpc.load(setup, serve, METHOD, message, len(items) * 9 // 10)


def report(setup: Setup) -> None:
    config = setup.scratch / "config.yaml"
    config.write_text(json.dumps({"functions": [{"function": "set-namespace", "images": [IMAGE]}]}))
    go = ["--no-builtins", f"--functions={setup.peers}", f"--function-config={config}"]
    print_header("set-namespace", "Calls a second", "p50 ms", "p99 ms", "With Go's binary", "p50 ms", "p99 ms", "Ratio")
    for size in SIZES:
        ours, theirs = (load(setup, setup.ours, size, flags) for flags in ([], go))
        cells = [cell for load in (ours, theirs) for cell in (load.calls_per_second, load.p50_ms, load.p99_ms)]
        print_row(f"{size} resources", *cells, ours.calls_per_second / theirs.calls_per_second)
    if setup.baseline:
        print_header("set-namespace", "Calls a second", "The baseline's", "Ratio")
        for size in SIZES:
            now, before = (load(setup, folder, size, []).calls_per_second for folder in (setup.ours, setup.baseline))
            print_row(f"{size} resources", now, before, now / before)
