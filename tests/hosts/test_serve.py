"""`krm serve` under another implementation of gRPC than its own."""

import json
import subprocess

import pytest
from support import BIN, run


@pytest.fixture
def address():
    command = [BIN / "krm", "serve", "--address=127.0.0.1:0", "--metrics-address=127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as server:
        yield json.loads(server.stderr.readline())["address"]
        server.kill()


def test_a_callers_deadline_gives_deadline_exceeded(address):
    # curl only sends the deadline. A gRPC client would also keep it, and answer in the server's place.
    items = b"kind: ResourceList\nfunctionConfig: {apiVersion: v1, kind: ConfigMap, data: {source: 'while 1: pass'}}"
    message = bytes([0x0A, len(items)]) + items + b"\x12\x0dstarlark:v0.5"
    frame = (len(message).to_bytes(5, "big") + message).decode()
    headers = ["-H", "content-type: application/grpc", "-H", "te: trailers", "-H", "grpc-timeout: 300m"]
    url = f"http://{address}/evaluator.FunctionEvaluator/EvaluateFunction"
    flags = ["--silent", "--include", "--noproxy", "*", "--http2-prior-knowledge", "--data-binary", "@-"]
    assert "grpc-status: 4" in run("curl", *flags, *headers, url, stdin=frame).stdout
