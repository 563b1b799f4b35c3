"""Calling function-hcl through Crossplane's own stubs."""

import contextlib
import datetime
import json
import subprocess
import time

import grpc
from crossplane.function.proto.v1 import run_function_pb2, run_function_pb2_grpc
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.protobuf import json_format
from support import write_files

SERVER_NAME = "function-hcl.crossplane-system"
QUEUE = '-- main.hcl --\nresource queue { body = { kind = "Queue" } }\n'


@contextlib.contextmanager
def serving(folder, *command):
    """The process and its address. Its stderr goes to server.log."""
    log = folder / "server.log"
    with log.open("w") as stderr, subprocess.Popen(command, stderr=stderr) as process:
        try:
            deadline = time.monotonic() + 60
            while not (lines := [line for line in log.read_text().splitlines(True) if "listening" in line]):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.02)
            yield process, json.loads(lines[0])["address"]
        finally:
            process.terminate()


def call(channel, hcl, timeout=60, input=None, **fields):
    message = {"input": {"hcl": hcl, **(input or {})}, **fields}
    request = json_format.ParseDict(message, run_function_pb2.RunFunctionRequest())
    answer = run_function_pb2_grpc.FunctionRunnerServiceStub(channel).RunFunction(request, timeout=timeout)
    return json_format.MessageToDict(answer)


def pem(key, form=serialization.PrivateFormat.TraditionalOpenSSL):
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())


def rsa_key():
    return rsa.generate_private_key(65537, 2048)


class Authority:
    def __init__(self):
        self.key = rsa_key()
        self.certificate = self.issue("authority", self.key)

    def issue(self, name, key):
        def named(text):
            return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])

        now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
        certificate = (
            x509.CertificateBuilder(named("authority"), named(name), key.public_key(), x509.random_serial_number())
            .not_valid_before(now - day)
            .not_valid_after(now + day)
            .add_extension(x509.BasicConstraints(ca=key is self.key, path_length=None), critical=True)
            .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
        )
        return certificate.sign(self.key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

    def write_server_files(self, folder, key, form=serialization.PrivateFormat.TraditionalOpenSSL):
        files = {"ca.crt": self.certificate, "tls.crt": self.issue(SERVER_NAME, key), "tls.key": pem(key, form)}
        write_files(folder, files)

    def channel(self, address, client_authority):
        """It trusts this authority's server, and shows a certificate from `client_authority` if there is one."""
        key = rsa_key()
        identity = (pem(key), client_authority.issue("crossplane", key)) if client_authority else ()
        credentials = grpc.ssl_channel_credentials(self.certificate, *identity)
        return grpc.secure_channel(address, credentials, [*DIRECT, ("grpc.ssl_target_name_override", SERVER_NAME)])


DIRECT = [("grpc.enable_http_proxy", 0)]
