"""`krm serve` with a built-in, beside the same server starting the Go binary for each call, as Porch's runner does."""

import json

from . import grpc, workloads
from .functions import SET_NAMESPACE
from .measure import Command, Setup, print_header, print_row

METHOD = "evaluator.FunctionEvaluator/EvaluateFunction"


def report(setup: Setup) -> None:
    image, config = "gcr.io/kpt-fn/set-namespace:v0.4", setup.scratch / "config.yaml"
    config.write_text(json.dumps({"functions": [{"function": "set-namespace", "images": [image]}]}))
    serve: Command = [setup.ours / "krm", "serve", "--address=127.0.0.1:0", "--metrics-address=127.0.0.1:0"]
    go = ["--no-builtins", f"--functions={setup.peers}", f"--function-config={config}"]
    print_header("set-namespace", "Calls a second", "p50 ms", "p99 ms", "With Go's binary", "p50 ms", "p99 ms", "Ratio")
    for size in (0, 10, 100):
        items = f"{workloads.resource_list(size)}functionConfig: {json.dumps(SET_NAMESPACE.config)}\n"
        message = grpc.field(1, items) + grpc.field(2, image)
        ours, theirs = (grpc.load(setup, [*serve, *flags], METHOD, message, len(items) * 9 // 10) for flags in ([], go))
        cells = [cell for load in (ours, theirs) for cell in (load.calls_per_second, load.p50_ms, load.p99_ms)]
        print_row(f"{size} resources", *cells, ours.calls_per_second / theirs.calls_per_second)
