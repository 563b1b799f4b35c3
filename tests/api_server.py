"""A real Kubernetes API server on 127.0.0.1, with no node, container or controller.

A test gets one by naming the fixture `api_server`, which tests/conftest.py offers to every folder.
"""

import http.client
import json
import secrets
import shutil
import socket
import ssl
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

HOST = "127.0.0.1"
PATIENCE_SECONDS = 120

Resource = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    """What the server said to one request."""

    status: int
    body: Any
    warnings: tuple[str, ...] = ()

    @property
    def accepted(self) -> bool:
        return self.status < 300

    @property
    def message(self) -> str:
        """Why the server refused. It is empty if the server accepted."""
        if self.accepted:
            return ""
        return str(self.body.get("message", self.body) if isinstance(self.body, dict) else self.body)


def calls_a_service(resource: Resource) -> bool:
    """Whether the server would try to reach another host once it had stored this resource."""
    if resource["kind"] == "CustomResourceDefinition":
        return bool((resource["spec"].get("conversion") or {}).get("strategy") == "Webhook")
    return resource["kind"] in ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService")


class ApiServer:
    def __init__(self, port: int, token: str, certificate: Path) -> None:
        self.port, self.token, self.certificate = port, token, certificate
        self.url = f"https://{HOST}:{port}"
        self._tls = ssl.create_default_context(cafile=certificate)
        self.away: Callable[[], AbstractContextManager[None]]
        """Stops kube-apiserver for the time of a `with`, and then starts it on the same port and data."""
        self._kinds: dict[tuple[str, str], Resource] = {}

    def request(self, method: str, path: str, body: str = "", content_type: str = "application/json") -> Answer:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content_type}
        connection = http.client.HTTPSConnection(HOST, self.port, context=self._tls, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, path, body.encode(), headers)
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        is_json = "json" in response.getheader("Content-Type", "")
        warnings = tuple(response.headers.get_all("Warning", []))
        return Answer(response.status, json.loads(text) if is_json else text, warnings)

    def dry_run(self, resource: Resource, *, text: str | None = None, strict: bool = True) -> Answer:
        """Asks whether the server would create a resource, and stores nothing.

        Give `text` to send that YAML as it is written. `strict` refuses unknown and duplicate fields, as kubectl does.
        """
        return self._post(resource, text, f"?dryRun=All&fieldValidation={'Strict' if strict else 'Ignore'}")

    def create(self, resource: Resource) -> Answer:
        """Really creates a resource, as Namespaces, CRDs and policies must be. Waits until a CRD's kind is served."""
        assert not calls_a_service(resource), f"send this {resource['kind']} as a dry run only: it names a Service"
        answer = self._post(resource, None, "?fieldValidation=Strict")
        if answer.accepted and resource["kind"] == "CustomResourceDefinition":
            spec = resource["spec"]
            deadline = time.monotonic() + PATIENCE_SECONDS
            for version in (version["name"] for version in spec["versions"] if version["served"]):
                while not self._describe(f"{spec['group']}/{version}", spec["names"]["kind"]):
                    assert time.monotonic() < deadline, f"the server does not serve {resource['metadata']['name']}"
                    time.sleep(0.05)
        return answer

    def delete(self, resource: Resource) -> Answer:
        collection = self._collection(resource)
        assert collection, f"the server does not know the kind {resource['kind']}"
        return self.request("DELETE", f"{collection}/{quote(resource['metadata']['name'])}")

    def ensure_namespace(self, name: str) -> None:
        answer = self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
        assert answer.accepted or answer.status == http.HTTPStatus.CONFLICT, answer.message

    def kubectl(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Runs kubectl against this server and no other. `dry_run` is much quicker for one resource."""
        cache = self.certificate.parent / "kubectl-cache"
        command = [program("kubectl"), "--kubeconfig=/dev/null", f"--server={self.url}", f"--token={self.token}"]
        command += [f"--certificate-authority={self.certificate}", f"--cache-dir={cache}", *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=600)

    def _post(self, resource: Resource, text: str | None, query: str) -> Answer:
        collection = self._collection(resource)
        if not collection:
            return Answer(404, {"message": f"no kind {resource['kind']} is served in {resource['apiVersion']}"})
        if text is None:
            return self.request("POST", collection + query, json.dumps(resource))
        return self.request("POST", collection + query, text, "application/yaml")

    def _describe(self, api_version: str, kind: str) -> Resource | None:
        """The server's discovery entry for a kind, which has its plural and its scope."""
        if (api_version, kind) not in self._kinds:
            answer = self.request("GET", api_root(api_version))
            for entry in answer.body["resources"] if answer.accepted else []:
                if "/" not in entry["name"]:
                    self._kinds[api_version, entry["kind"]] = entry
        return self._kinds.get((api_version, kind))

    def _collection(self, resource: Resource) -> str | None:
        entry = self._describe(resource["apiVersion"], resource["kind"])
        if not entry:
            return None
        namespace = (resource.get("metadata") or {}).get("namespace") or "default"
        scope = f"/namespaces/{quote(str(namespace))}" if entry["namespaced"] else ""
        return f"{api_root(resource['apiVersion'])}{scope}/{entry['name']}"


def api_root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def program(name: str) -> str:
    path = shutil.which(name)
    assert path, f"{name} is missing: see docs/testing.md"
    return path


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def running(name: str, flags: dict[str, object], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    command = [program(name), *(f"--{flag}={value}" for flag, value in flags.items())]
    with log.open("wb") as sink, subprocess.Popen(command, stdout=sink, stderr=sink) as process:
        try:
            yield process
        finally:
            # Its data is thrown away, so there is no reason to wait for an orderly end.
            process.kill()


@contextmanager
def start(folder: Path, *, admits_accounts: bool = False) -> Iterator[ApiServer]:
    """Runs etcd and kube-apiserver, with their files and logs in `folder`.

    With `admits_accounts`, a Pod needs its ServiceAccount as in a cluster, though no controller creates `default`.
    """
    client_port, peer_port, port = free_ports(3)
    client_url, peer_url = f"http://{HOST}:{client_port}", f"http://{HOST}:{peer_port}"
    token, key = secrets.token_hex(16), rsa.generate_private_key(public_exponent=65537, key_size=2048)
    (folder / "tokens.csv").write_text(f'{token},admin,1,"system:masters"\n')
    (folder / "accounts.key").write_bytes(
        key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    etcd_flags: dict[str, object] = {
        "data-dir": folder / "etcd",
        "unsafe-no-fsync": "true",
        "listen-client-urls": client_url,
        "advertise-client-urls": client_url,
        "listen-peer-urls": peer_url,
        "initial-advertise-peer-urls": peer_url,
        "initial-cluster": f"default={peer_url}",
    }
    server_flags: dict[str, object] = {
        "etcd-servers": client_url,
        "bind-address": HOST,
        "advertise-address": HOST,
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "cert-dir": folder,
        "token-auth-file": folder / "tokens.csv",
        "service-account-key-file": folder / "accounts.key",
        "service-account-signing-key-file": folder / "accounts.key",
        "service-account-issuer": f"https://{HOST}:{port}",
        "service-cluster-ip-range": "10.96.0.0/16",
        "authorization-mode": "RBAC",
        "disable-admission-plugins": "" if admits_accounts else "ServiceAccount",
        # Clusters allow this, and node agents need it.
        "allow-privileged": "true",
    }
    with running("etcd", etcd_flags, folder / "etcd.log") as etcd, ExitStack() as own_process:

        def launch() -> ApiServer:
            process = own_process.enter_context(running("kube-apiserver", server_flags, folder / "kube-apiserver.log"))
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not (server := connect(port, token, folder / "apiserver.crt")):
                assert etcd.poll() is None and process.poll() is None, f"the server stopped: see the logs in {folder}"
                assert time.monotonic() < deadline, f"the server is not ready: see the logs in {folder}"
                time.sleep(0.2)
            return server

        @contextmanager
        def away() -> Iterator[None]:
            own_process.close()
            try:
                yield
            finally:
                launch()

        server = launch()
        server.away = away
        yield server


def connect(port: int, token: str, certificate: Path) -> ApiServer | None:
    """The server, once it has written its certificate, is ready and has made the namespace `default`."""
    try:
        server = ApiServer(port, token, certificate)
        is_ready = all(server.request("GET", path).accepted for path in ("/readyz", "/api/v1/namespaces/default"))
    except OSError:
        return None
    return server if is_ready else None
