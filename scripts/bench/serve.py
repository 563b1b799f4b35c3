"""`krm serve` with a built-in, beside the same server starting the Go binary for each call, as Porch's runner does."""

import json

from . import grpc, workloads
from .functions import STAND_IN
from .measure import Command, Setup, print_header, print_row

METHOD = "evaluator.FunctionEvaluator/EvaluateFunction"


def report(setup: Setup) -> None:
    image, config = "gcr.io/kpt-fn/set-namespace:v0.4", setup.scratch / "config.yaml"
    config.write_text(json.dumps({"functions": [{"function": "set-namespace", "images": [image]}]}))
    items = f"{workloads.resource_list(10)}functionConfig: {json.dumps(STAND_IN.config)}\n"
    serve: Command = [setup.ours / "krm", "serve", "--address=127.0.0.1:0", "--metrics-address=127.0.0.1:0"]
    go = ["--no-builtins", f"--functions={setup.peers}", f"--function-config={config}"]
    message = grpc.field(1, items) + grpc.field(2, image)
    ours, theirs = (grpc.load(setup, [*serve, *flags], METHOD, message, len(items)) for flags in ([], go))
    print_header("set-namespace, 10 resources", "Calls a second", "p50 ms", "p99 ms", "Ratio")
    for name, load in (("Built in", ours), ("The Go binary", theirs)):
        print_row(
            name, load.calls_per_second, load.p50_ms, load.p99_ms, load.calls_per_second / theirs.calls_per_second
        )
