"""`krm serve` on loopback, and a client for it in another implementation of gRPC than its own."""

import json
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from support import BIN

LIST = """kind: ResourceList
items: [{apiVersion: v1, kind: Pod, metadata: {name: web}}]
functionConfig: {apiVersion: v1, kind: ConfigMap, data: {team: a}}
"""


def eventually(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "it never came to hold"
        time.sleep(0.02)


def field(number, text):
    """One field of a protobuf message, of less than 16 KiB."""
    return bytes([number << 3 | 2, len(text) & 127 | 128, len(text) >> 7]) + text.encode()


class Client:
    """It keeps one connection, as Porch does."""

    def __init__(self, address):
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        self.channel = grpc.insecure_channel(address, options)

    def call(self, image):
        """The answer as text, or the code of the error."""
        method = self.channel.unary_unary("/evaluator.FunctionEvaluator/EvaluateFunction")
        try:
            return method(field(1, LIST) + field(2, image), timeout=60).decode(errors="replace")
        except grpc.RpcError as error:
            return error.code().name

    def is_ready(self):
        return self.channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=60) == b"\x08\x01"

    @contextmanager
    def calling(self, image, expected, threads=1, pause=0.005):
        """Calls for the time of a `with`. Each answer must hold the expected text."""
        is_over = threading.Event()

        def keep_calling():
            answers = []
            while not is_over.wait(pause):
                answers.append(self.call(image))
            return answers

        with ThreadPoolExecutor(threads) as pool:
            callers = [pool.submit(keep_calling) for _ in range(threads)]
            try:
                yield
            finally:
                is_over.set()
        answers = [answer for caller in callers for answer in caller.result()]
        print(f"{len(answers)} calls of {image}")
        failures = [answer for answer in answers if expected not in answer]
        assert answers and not failures, failures


class Replica(Client):
    def __init__(self, process, log):
        self.process, self.log = process, log
        eventually(lambda: "listening" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        self.address = self.logged("listening")[0]["address"]
        super().__init__(self.address)

    def logged(self, message):
        whole_lines = self.log.read_text().split("\n")[:-1]
        return [line for line in map(json.loads, whole_lines) if line["message"] == message]


@contextmanager
def replica(log, *flags, env=None):
    command = [BIN / "krm", "serve", "--address=127.0.0.1:0", "--metrics-address=127.0.0.1:0", *flags]
    with log.open("wb") as sink, subprocess.Popen(command, stderr=sink, env=env) as process:
        try:
            yield Replica(process, log)
        finally:
            process.kill()
