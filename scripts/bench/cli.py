"""The benchmark's command line."""

import argparse
import tempfile
from pathlib import Path

from . import environments, functions, hcl, policies, render, repository, serve, updates
from .measure import Setup

SUITES = {
    "functions": functions.report,
    "policies": policies.report,
    "render": render.report,
    "repository": repository.report,
    "environments": environments.report,
    "updates": updates.report,
    "serve": serve.report,
    "hcl": hcl.report,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints CPU time and peak memory, ours beside the peers'.")
    parser.add_argument("peers", type=Path, help="folder of the peers' binaries, each named as ours")
    parser.add_argument("--baseline", type=Path, help="folder of the binaries of an earlier release of ours")
    parser.add_argument("--bin", type=Path, default=Path("dist/bin"), help="folder of our binaries")
    parser.add_argument("--real", type=Path, help="a real ResourceList without a config, as `kpt fn source` prints")
    parser.add_argument("--policies", type=Path, help="folder of gatekeeper.yaml and admission-policy.yaml")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 1_000, 10_000], help="resources in a list")
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="the functions to measure")
    parser.add_argument("--seconds", type=float, default=3, help="how long to repeat each measurement")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(
            ours=options.bin.resolve(),
            peers=options.peers.resolve(),
            baseline=options.baseline and options.baseline.resolve(),
            scratch=Path(scratch),
            sizes=options.sizes,
            real=options.real,
            policies=options.policies,
            only=options.only,
            seconds=options.seconds,
        )
        for suite in options.suites:
            SUITES[suite](setup)
