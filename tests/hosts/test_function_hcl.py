"""The server of function-hcl on loopback."""

import base64
import concurrent.futures
import re
from pathlib import Path

import grpc
import pytest
from crossplane_client import DIRECT, QUEUE, Authority, call, rsa_key, serving
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import PrivateFormat
from support import BIN, ROOT, load, load_all, run

SERVER = [BIN / "function-hcl", "--address=127.0.0.1:0"]
ENDLESS = """-- main.hcl --
function f {
  arg n {}
  body = [invoke("f", { n = n }), invoke("f", { n = n })]
}
resource r { body = { a = invoke("f", { n = 1 }) } }
"""


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path, *SERVER, "--insecure") as (process, address):
        yield process, address


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server[1], DIRECT) as opened:
        yield opened


@pytest.mark.parametrize(
    ("make_key", "form", "header"),
    [
        (rsa_key, PrivateFormat.TraditionalOpenSSL, "RSA PRIVATE KEY"),
        (rsa_key, PrivateFormat.PKCS8, "PRIVATE KEY"),
        (lambda: ec.generate_private_key(ec.SECP256R1()), PrivateFormat.TraditionalOpenSSL, "EC PRIVATE KEY"),
    ],
    ids=["PKCS1", "PKCS8", "SEC1"],
)
def test_only_a_client_of_the_authority_is_served(tmp_path, monkeypatch, make_key, form, header):
    authority = Authority()
    authority.write_server_files(tmp_path, make_key(), form)
    assert (tmp_path / "tls.key").read_text().startswith(f"-----BEGIN {header}-----")
    monkeypatch.setenv("TLS_SERVER_CERTS_DIR", str(tmp_path))
    with serving(tmp_path, *SERVER) as (_, address):
        strangers = [authority.channel(address, None), authority.channel(address, Authority())]
        for stranger in [*strangers, grpc.insecure_channel(address, DIRECT)]:
            with pytest.raises(grpc.RpcError) as refusal:
                call(stranger, QUEUE)
            assert refusal.value.code() == grpc.StatusCode.UNAVAILABLE
        assert list(call(authority.channel(address, authority), QUEUE)["desired"]["resources"]) == ["queue"]
    assert (tmp_path / "server.log").read_text().count("Running Function") == 1


@pytest.mark.parametrize("name", ["ca.crt", "tls.crt", "tls.key"])
@pytest.mark.parametrize("is_missing", [False, True])
def test_an_unusable_file_stops_the_start(tmp_path, name, is_missing):
    Authority().write_server_files(tmp_path, rsa_key())
    (tmp_path / name).unlink() if is_missing else (tmp_path / name).write_text("no PEM")
    done = run(*SERVER, f"--tls-certs-dir={tmp_path}", check=False)
    assert done.returncode == 1 and name in done.stderr and "listening" not in done.stderr


def test_there_is_no_plaintext_unless_it_is_asked_for(tmp_path):
    done = run(*SERVER, check=False, env={"TLS_SERVER_CERTS_DIR": ""})
    assert done.returncode == 1 and "no credentials" in done.stderr
    with serving(tmp_path, *SERVER, "--insecure", "--tls-certs-dir=absent") as (_, address):
        assert "queue" in call(grpc.insecure_channel(address, DIRECT), QUEUE)["desired"]["resources"]


def test_reflection_lists_both_versions(server):
    listed = run("grpcurl", "-plaintext", server[1], "list").stdout
    assert all(f"apiextensions.fn.proto.{version}.FunctionRunnerService" in listed for version in ("v1", "v1beta1"))


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (ENDLESS, "steps"),
        (f"-- a --\nlocals {{ a = {'[' * 100_000} }}", "Nesting too deep"),
        ("-- a --\nlocals { a = 1e999999999 }", "out of range"),
        ("-- a --\nresources a {\nfor_each = range(1e12)\ntemplate { body = {} }\n}", "1024"),
    ],
    ids=["recursion", "nesting", "exponent", "range"],
)
def test_a_runaway_fails_only_its_own_call(channel, source, said):
    earlier = {"resources": {"earlier": {"resource": {"kind": "Topic"}}}}
    answer = call(channel, source, desired=earlier)
    [result] = answer["results"]
    assert result["severity"] == "SEVERITY_FATAL" and said in result["message"]
    assert answer["desired"] == earlier
    assert "queue" in call(channel, QUEUE)["desired"]["resources"]


def test_runaways_together_stay_near_the_memory_limit(tmp_path):
    greedy = "-- a --\nlocals { a = [for x in range(1000) : [for y in range(1000) : { n = y }]] }"
    with (
        serving(tmp_path, *SERVER, "--insecure", "--max-memory=96", "--concurrency=2") as (process, address),
        grpc.insecure_channel(address, DIRECT) as channel,
        concurrent.futures.ThreadPoolExecutor(12) as pool,
    ):
        answers = list(pool.map(lambda source: call(channel, source), [greedy, QUEUE] * 5))
        peak = re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())
    assert all("more than 96 MiB" in answer["results"][0]["message"] for answer in answers[::2])
    assert all("queue" in answer["desired"]["resources"] for answer in answers[1::2])
    assert int(peak[1]) < 2 * 96 << 10


def test_a_large_request_is_served(channel):
    composite = {"resource": {"text": "x" * (8 << 20)}}
    source = "-- a --\nresource r { body = { size = length(req.composite.text) } }"
    answer = call(channel, source, observed={"composite": composite})
    assert answer["desired"]["resources"]["r"]["resource"] == {"size": 8 << 20}


def test_sigterm_lets_a_running_call_end(tmp_path, server, channel):
    with concurrent.futures.ThreadPoolExecutor() as pool:
        running = pool.submit(call, channel, ENDLESS)
        while "Running Function" not in (tmp_path / "server.log").read_text():
            assert not running.done() or running.result()
        server[0].terminate()
        assert "steps" in running.result()["results"][0]["message"]
    channel.close()
    assert server[0].wait(60) == 0


def test_the_dump_renders_again_and_no_log_holds_a_connection_detail(tmp_path, channel):
    secret = base64.b64encode(b"tidewater").decode()
    source = """-- main.hcl --
resource db { body = { kind = "Database", copied = base64decode(self.connection.password) } }
composite connection { body = self_made }
locals { self_made = { password = req.connection.db.password } }
"""
    xr = {"apiVersion": "v1", "kind": "XShop", "metadata": {"name": "shop", "uid": "7"}}
    details = {"password": secret, "user": base64.b64encode(b"name").decode()}
    observed = {"composite": {"resource": xr}, "resources": {"db": {"connectionDetails": details}}}
    fields = {"observed": observed, "context": {"a.io/b c": 1}}
    assert call(channel, source, input={"debug": True}, **fields) == call(channel, source, **fields)
    failing = "-- a --\nresource db { body = { a = {}[base64decode(self.connection.password)] } }"
    fatal = call(channel, failing, **fields)["results"][0]["message"]
    log = (tmp_path / "server.log").read_text()
    assert "existing resource db" in fatal and not any(form in fatal + log for form in ("tidewater", secret))
    assert log.count("## start request ##") == log.count("## end response ##") == 1
    assert "\n-- context-a.io--b_c.json --\n1\n" in log and "# desired object: db\n" in log
    assert load(log.split("-- xr.yaml --")[1].split("\n-- ")[0]) == {**xr, "metadata": {"name": "shop"}}


@pytest.mark.parametrize("is_observed", [False, True])
def test_the_package_gives_what_render_gives(channel, is_observed):
    folder = ROOT / "examples/bucket"
    observed = {"composite": {"resource": load((folder / "xr.yaml").read_text())}}
    if is_observed:
        observed["resources"] = {"bucket": {"resource": load((folder / "observed.yaml").read_text())}}
    answer = call(channel, run("fn-hcl-tools", "package", folder).stdout, observed=observed)

    flags = ["-o", "observed.yaml"] * is_observed
    composite, *composed = load_all(run("fn-hcl-tools", "render", "xr.yaml", *flags, cwd=folder).stdout)
    by_name = {
        each.pop("metadata")["annotations"]["crossplane.io/composition-resource-name"]: each for each in composed
    }
    assert by_name == {name: each["resource"] for name, each in answer["desired"]["resources"].items()}
    assert len(by_name) == 1 + is_observed
    conditions = composite["status"].pop("conditions")
    if not is_observed:
        assert answer["desired"]["composite"]["ready"] == "READY_FALSE"
        assert {"type": "Ready", "status": "False"}.items() <= conditions.pop(0).items()
    assert [each["message"] for each in conditions] == [each["message"] for each in answer["conditions"]]
    assert composite["status"] == answer["desired"].get("composite", {}).get("resource", {}).get("status", {})
