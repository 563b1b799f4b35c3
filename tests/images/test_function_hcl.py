"""The image of function-hcl, run as Crossplane runs it."""

from crossplane_client import QUEUE, Authority, call, rsa_key, serving
from support import load, run

IMAGE = "localhost/krm-functions/function-hcl:dev"


def test_it_answers_as_user_2000(tmp_path):
    authority, shared = Authority(), tmp_path / "shared"
    authority.write_server_files(shared, rsa_key())
    shared.chmod(0o777)
    flags = ["--rm", "--network=none", "--read-only", "--cap-drop=all"]
    flags += [f"--volume={shared}:/tls/server", "--env=TLS_SERVER_CERTS_DIR=/tls/server"]
    with serving(tmp_path, "podman", "run", *flags, IMAGE, "--network=unix", "--address=/tls/server/socket"):
        assert (shared / "socket").stat()[4:6] == (2000, 2000)
        with authority.channel(f"unix:{shared}/socket", authority) as channel:
            assert call(channel, QUEUE)["desired"]["resources"] == {"queue": {"resource": {"kind": "Queue"}}}


def test_it_is_a_package(tmp_path):
    container = run("podman", "create", "--network=none", IMAGE).stdout.strip()
    run("podman", "cp", f"{container}:/package.yaml", tmp_path)
    run("podman", "rm", container)
    package = load((tmp_path / "package.yaml").read_text())
    assert (package["apiVersion"], package["kind"]) == ("meta.pkg.crossplane.io/v1", "Function")
    assert package["metadata"]["name"] == "function-hcl"
