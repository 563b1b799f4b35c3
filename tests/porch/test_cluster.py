"""`krm serve` follows the FunctionConfigs of a real API server, with only the rights that deploy/krm-server gives."""

import json
import os
import signal
import time

import pytest
from api_server import start
from evaluator import eventually, replica
from support import ROOT, given, load, load_all, run

NAMESPACE = "porch-fn-system"
CONFIGS = f"/apis/config.porch.kpt.dev/v1alpha1/namespaces/{NAMESPACE}/functionconfigs"
FINALIZER = "config.porch.kpt.dev/functionconfig-function-runner"
OBSERVED = "functionRunnerObservedGeneration"


class Cluster:
    def __init__(self, server, folder):
        self.server, self.folder, self.functions = server, folder, folder / "functions"
        self.functions.mkdir()
        for path in (self.functions / "one", self.functions / "two", folder / "outside"):
            path.write_text(f"#!/bin/sh\nsed s/web/by-{path.name}/\n")
            path.chmod(0o755)
        for name in ("porch-system", NAMESPACE):
            server.ensure_namespace(name)
        self.create_all(run("krm", "render", ROOT / "deploy/krm-server", "--for-apply", "--quiet").stdout)
        token = server.kubectl("create", "token", "krm-server", "--namespace=porch-system").stdout.strip()
        assert token
        kubeconfig = {
            "clusters": [
                {"name": "a", "cluster": {"server": server.url, "certificate-authority": str(server.certificate)}}
            ],
            "users": [{"name": "a", "user": {"token": token}}],
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
            "current-context": "a",
        }
        (folder / "kubeconfig").write_text(json.dumps(kubeconfig))

    def create_all(self, text):
        for item in load_all(text):
            answer = self.server.create(item)
            assert answer.accepted, answer.message

    def install_crd(self):
        self.create_all((given("KRM_PORCH") / "functionconfig-crd.yaml").read_text())

    def allow_writing(self):
        self.create_all((ROOT / "deploy/krm-server/without-upstream.yaml").read_text())

    def replica(self, name, *flags):
        env = {"PATH": os.environ["PATH"], "KUBECONFIG": str(self.folder / "kubeconfig")}
        flags = (f"--pod-namespace={NAMESPACE}", f"--functions={self.functions}", *flags)
        return replica(self.folder / f"{name}.log", *flags, env=env)

    def create(self, name, path, finalizers=(), **more):
        spec = {"image": name, "prefixes": [""], "binaryExecutor": {"tags": ["v1"], "path": path}} | more
        metadata = {"name": name, "namespace": NAMESPACE, "finalizers": finalizers}
        config = {"apiVersion": "config.porch.kpt.dev/v1alpha1", "kind": "FunctionConfig", "metadata": metadata}
        self.create_all(json.dumps(config | {"spec": spec}))

    def patch(self, name, patch):
        answer = self.server.request("PATCH", f"{CONFIGS}/{name}", json.dumps(patch), "application/merge-patch+json")
        assert answer.accepted, answer.message

    def set_path(self, name, path):
        self.patch(name, {"spec": {"binaryExecutor": {"path": path}}})

    def delete(self, name):
        assert self.server.request("DELETE", f"{CONFIGS}/{name}").accepted

    def get(self, name):
        answer = self.server.request("GET", f"{CONFIGS}/{name}")
        return answer.body if answer.accepted else None

    def status(self, name):
        return self.get(name).get("status", {})


@pytest.fixture
def cluster(tmp_path):
    with start(tmp_path) as server:
        yield Cluster(server, tmp_path)


def all_answer(replicas, image, expected):
    began = time.monotonic()
    eventually(lambda: all(expected in each.call(image) for each in replicas))
    print(f"{image} gave {expected} after {time.monotonic() - began:.3f} s")


def test_two_replicas_follow_a_config_through_its_life_and_a_restart(cluster):
    cluster.install_crd()
    cluster.allow_writing()
    cluster.create("steady", "one")
    with (
        cluster.replica("first") as first,
        cluster.replica("second") as second,
        first.calling("steady:v1", "by-one", threads=2, pause=0.02),
        second.calling("steady:v1", "by-one", threads=2, pause=0.02),
    ):
        both = [first, second]
        all_answer(both, "mine:v1", "NOT_FOUND")
        cluster.create("mine", "one", finalizers=["example.com/other"])
        all_answer(both, "mine:v1", "by-one")
        eventually(lambda: cluster.status("mine") == {OBSERVED: 1})
        assert cluster.get("mine")["metadata"]["finalizers"] == ["example.com/other", FINALIZER]

        cluster.set_path("mine", "../outside")
        cluster.create("broken", "one", goExecutor={"tags": ["v2"]})
        all_answer(both, "mine:v1", "NOT_FOUND")
        eventually(lambda: "is not a program inside --functions" in cluster.status("mine").get("error", ""))
        eventually(lambda: "`broken` is not built in" in cluster.status("broken").get("error", ""))
        assert cluster.status("mine")[OBSERVED] == 1

        cluster.set_path("mine", "two")
        all_answer(both, "mine:v1", "by-two")
        eventually(lambda: cluster.status("mine") == {OBSERVED: 3})
        settled = [cluster.get(name) for name in ("mine", "broken")]
        time.sleep(2)
        assert [cluster.get(name) for name in ("mine", "broken")] == settled, "the replicas fight"
        assert [line["config"] for line in first.logged("cannot apply a FunctionConfig")].count("broken") == 1

        cluster.delete("mine")
        all_answer(both, "mine:v1", "NOT_FOUND")
        eventually(lambda: cluster.get("mine")["metadata"]["finalizers"] == ["example.com/other"])

        cluster.create("gone", "one")
        all_answer(both, "gone:v1", "by-one")
        with cluster.server.away():
            eventually(lambda: first.logged("cannot watch the FunctionConfigs, so the last ones stay"))
            assert first.is_ready() and "by-one" in first.call("gone:v1")
            # This one hears nothing of the next changes as they happen.
            second.process.send_signal(signal.SIGSTOP)
        cluster.delete("gone")
        cluster.create("later", "two")
        eventually(lambda: cluster.get("gone") is None)
        second.process.send_signal(signal.SIGCONT)
        all_answer(both, "later:v1", "by-two")
        all_answer(both, "gone:v1", "NOT_FOUND")
        eventually(lambda: cluster.status("later") == {OBSERVED: 1})


def test_with_an_upstream_it_only_reads(cluster, tmp_path):
    (tmp_path / "runner.yaml").write_text("functions: [{function: outside, images: ['mine:v1', 'set-labels:v0.2']}]")
    with (
        replica(tmp_path / "upstream.log", "--no-builtins", f"--config={tmp_path / 'runner.yaml'}") as upstream,
        cluster.replica("first", f"--upstream={upstream.address}") as first,
    ):
        # The releases of Porch that read a config.yaml have no such CRD.
        eventually(first.is_ready)
        cluster.install_crd()
        for path in (ROOT / "deploy/function-configs").iterdir():
            assert "podExecutor" not in load(path.read_text())["spec"], "the stock runner would start a pod"
            cluster.create_all(path.read_text())
        cluster.create("mine", "absent")
        eventually(lambda: first.logged("left a FunctionConfig's binary to the upstream"))
        assert "by-outside" in first.call("mine:v1")
        assert "labels" in first.call("set-labels:v0.2")

        (cluster.functions / "absent").symlink_to("two")
        all_answer([first], "mine:v1", "by-two")
        # It would write now if it wanted to.
        cluster.allow_writing()
        time.sleep(2)
        assert "status" not in cluster.get("mine") and "finalizers" not in cluster.get("mine")["metadata"]
        assert not first.logged("cannot apply a FunctionConfig")
        assert [line["config"] for line in first.logged("left a FunctionConfig's binary to the upstream")] == ["mine"]

        with cluster.server.away(), cluster.replica("second", f"--upstream={upstream.address}") as second:
            assert second.call("mine:v1") == "UNAVAILABLE" and not second.is_ready()
