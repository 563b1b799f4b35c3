"""function-hcl on a composition whose resources all exist, beside an empty call to the same server."""

import struct

from . import grpc
from .measure import Command, Setup, print_header, print_row

METHOD = "apiextensions.fn.proto.v1.FunctionRunnerService/RunFunction"

HEAD = """-- main.hcl --
locals {
  name = req.composite.metadata.name
  spec = req.composite.spec
}
"""

RESOURCE = """
resource bucket-NUMBER {
  body = {
    apiVersion = "s3.example.org/v1"
    kind       = "Bucket"
    metadata   = { name = "${name}-NUMBER", labels = merge(spec.labels, { index = "NUMBER" }) }
    spec = {
      region  = spec.region
      size    = spec.size * 2
      readers = [for reader in spec.readers : upper(reader)]
    }
  }
  composite status {
    body = { arns = { (self.name) = self.resource.status.arn } }
  }
}
"""


def encode_value(value: object) -> bytes:
    match value:
        case dict():
            return grpc.field(5, encode_struct(value))
        case list():
            return grpc.field(6, b"".join(grpc.field(1, encode_value(item)) for item in value))
        case int():
            return struct.pack("<Bd", 2 << 3 | 1, value)
        case _:
            return grpc.field(3, str(value))


def encode_struct(fields: dict[str, object]) -> bytes:
    return b"".join(grpc.field(1, grpc.field(1, key) + grpc.field(2, encode_value(own))) for key, own in fields.items())


def resource(name: str, **fields: object) -> bytes:
    header = {"apiVersion": "s3.example.org/v1", "kind": "Bucket", "metadata": {"name": name}}
    return grpc.field(1, encode_struct(header | fields))


def request(count: int) -> bytes:
    spec = {"region": "north", "size": 10, "labels": {"team": "tides"}, "readers": ["gallery", "backup"]}
    observed = grpc.field(1, resource("shop", spec=spec))
    for name in (f"bucket-{number}" for number in range(count)):
        existing = resource(name, spec=spec, status={"arn": f"arn:aws:s3:::{name}"})
        observed += grpc.field(2, grpc.field(1, name) + grpc.field(2, existing))
    source = HEAD * bool(count) + "".join(RESOURCE.replace("NUMBER", str(number)) for number in range(count))
    return grpc.field(2, observed) + grpc.field(4, encode_struct({"hcl": source or "-- main.hcl --"}))


def report(setup: Setup) -> None:
    server: Command = [setup.ours / "function-hcl", "--insecure", "--address=127.0.0.1:0"]
    print_header("function-hcl", "Calls a second", "p50 ms", "p99 ms", "Peak MiB")
    for count in (0, 50, 500):
        load = grpc.load(setup, server, METHOD, request(count), least_answer=100 + 200 * count)
        name = f"{count} resources" if count else "An empty call"
        print_row(name, load.calls_per_second, load.p50_ms, load.p99_ms, load.peak_mib)
