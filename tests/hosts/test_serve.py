"""`krm serve` under another implementation of gRPC than its own."""

import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress

import pytest
from api_server import free_ports
from evaluator import Client, eventually, replica
from support import run


@pytest.fixture
def address(tmp_path):
    with replica(tmp_path / "log") as server:
        yield server.address


def test_a_callers_deadline_gives_deadline_exceeded(address):
    # curl only sends the deadline. A gRPC client would also keep it, and answer in the server's place.
    items = b"kind: ResourceList\nfunctionConfig: {apiVersion: v1, kind: ConfigMap, data: {source: 'while 1: pass'}}"
    message = bytes([0x0A, len(items)]) + items + b"\x12\x0dstarlark:v0.5"
    frame = (len(message).to_bytes(5, "big") + message).decode()
    headers = ["-H", "content-type: application/grpc", "-H", "te: trailers", "-H", "grpc-timeout: 300m"]
    url = f"http://{address}/evaluator.FunctionEvaluator/EvaluateFunction"
    flags = ["--silent", "--include", "--noproxy", "*", "--http2-prior-knowledge", "--data-binary", "@-"]
    assert "grpc-status: 4" in run("curl", *flags, *headers, url, stdin=frame).stdout


def copy(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


@contextmanager
def balancer(replicas):
    """Like a Service, it chooses a replica for each connection and knows nothing of calls. They take turns."""

    class Connection(socketserver.BaseRequestHandler):
        def handle(self):
            replicas.append(replicas.pop(0))
            host, port = replicas[-1].address.split(":")
            with socket.create_connection((host, int(port))) as chosen:
                for end in (chosen, self.request):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=copy, args=(self.request, chosen), daemon=True).start()
                copy(chosen, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


@pytest.mark.parametrize("through_krm", [False, True])
def test_one_clients_calls_reach_a_replica_that_starts_later(tmp_path, through_krm):
    """The client is gRPC's own, or a `krm serve` that has the replicas as its upstream."""
    with (
        replica(tmp_path / "first", "--max-connection-age=1") as first,
        balancer(replicas := [first]) as address,
        replica(tmp_path / "front", "--no-builtins", f"--upstream={address}") as front,
    ):
        client = front if through_krm else Client(address)
        with replica(tmp_path / "second", "--max-connection-age=1") as second:
            with client.calling("set-labels:v0.2", "team: a", threads=8, pause=0):
                eventually(lambda: first.logged("evaluated"))
                replicas.append(second)
                time.sleep(8)
            assert second.logged("evaluated")


def test_the_stock_flags_for_the_port_and_the_log(tmp_path):
    [port] = free_ports(1)
    with replica(tmp_path / "log", f"--port={port}", "--log-level=5") as server:
        assert server.address == f"127.0.0.1:{port}"
