"""function-hcl through several reconciles, called as Crossplane calls it."""

import base64
import re

import grpc
import pytest
from crossplane_client import DIRECT, QUEUE, call, serving
from support import BIN, ROOT, load

MAX_CALLS = 6
SECRET = base64.b64encode(b"tidewater").decode()
CREDENTIALS = {"registry": {"credentialData": {"data": {"token": SECRET}}}}
COMPOSITE = {
    "apiVersion": "example.org/v1",
    "kind": "XShop",
    "metadata": {"name": "shop", "namespace": "team"},
    "spec": {"region": "north", "readers": ["gallery"], "queues": ["orders"]},
}
# What a provider reports of every resource, one reconcile after the resource is made.
STATUS = {"id": "n-1", "arn": "arn:1", "phase": "Up", "host": "db.internal", "healthy": True}
ENVIRONMENT = {"apiVersion": "apiextensions.crossplane.io/v1beta1", "kind": "EnvironmentConfig"}
CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap"}
OTHERS = [
    {**ENVIRONMENT, "metadata": {"name": "limits"}, "data": {"cpu": "4", "next": "zones"}},
    {**ENVIRONMENT, "metadata": {"name": "zones"}, "data": {"zones": ["a", "b"]}},
    {**CONFIG_MAP, "metadata": {"name": "settings", "namespace": "other"}, "data": {"size": "1"}},
    {**CONFIG_MAP, "metadata": {"name": "settings", "namespace": "team"}, "data": {"size": "2"}},
]
# Crossplane 2.0 knows namespaces but announces no capabilities. After 2.3.4, it starts a reconcile with the answers to
# the requirements of the last one that succeeded.
HOSTS = ["v1", "v2.0", "v2.2", "after v2.3.4"]


class Cluster:
    """One composite, its resources, and the part of Crossplane that runs a pipeline of one step."""

    def __init__(self, channel, host, hcl):
        self.channel, self.host, self.hcl = channel, host, hcl
        self.others, self.resources, self.deleted = OTHERS, {}, []
        self.remembered = {}

    def fetch(self, selector):
        namespace = None if self.host == "v1" else selector.get("namespace")
        wanted = (selector["apiVersion"], selector["kind"], namespace, selector["matchName"])
        found = [
            each
            for each in self.others
            if (each["apiVersion"], each["kind"], each["metadata"].get("namespace"), each["metadata"]["name"]) == wanted
        ]
        return {"items": [{"resource": each} for each in found]}

    def run_step(self):
        """Calls, fetches and calls again until the requirements repeat or a result is fatal."""
        observed = {"composite": {"resource": COMPOSITE}, "resources": self.resources}
        request, earlier = {"observed": observed, "credentials": CREDENTIALS}, self.remembered
        asked_in, answered_in = "extraResources", "extraResources"
        if self.host in ("v2.2", "after v2.3.4"):
            request["meta"] = {"capabilities": ["CAPABILITY_CAPABILITIES", "CAPABILITY_REQUIRED_RESOURCES"]}
            asked_in, answered_in = "resources", "requiredResources"
        for _ in range(MAX_CALLS):
            request[answered_in] = {name: self.fetch(selector) for name, selector in earlier.get(asked_in, {}).items()}
            answer = call(self.channel, self.hcl, **request)
            requirements = answer.get("requirements", {})
            if messages(answer, severity="SEVERITY_FATAL"):
                return answer
            if requirements == earlier:
                assert not any(key.startswith("hcl.fn.crossplane.io/") for key in answer.get("context", {}))
                self.remembered = requirements if self.host == "after v2.3.4" else {}
                return answer
            assert list(requirements) == [asked_in]
            earlier = requirements
            request["context"] = answer.get("context", {})
        raise AssertionError("the requirements never repeat")

    def reconcile(self):
        answer = self.run_step()
        if not messages(answer, severity="SEVERITY_FATAL"):
            desired = answer["desired"].get("resources", {})
            self.deleted += [name for name in self.resources if name not in desired]
            self.resources = {
                name: {"resource": {**each["resource"], "status": STATUS}, "connectionDetails": {"password": SECRET}}
                for name, each in desired.items()
            }
        return answer


def messages(answer, **wanted):
    return [result["message"] for result in answer["results"] if wanted.items() <= result.items()]


def examples():
    """Every program in the docs, by where it stands."""
    found = {"examples/bucket": (ROOT / "examples/bucket/main.hcl").read_text()}
    for page in [*sorted(ROOT.glob("docs/*hcl*.md")), ROOT / "functions/render-hcl/README.md"]:
        text = page.read_text()
        for block in re.finditer(r"^```(hcl|yaml)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            place, (language, source) = f"{page.name}:{text.count(chr(10), 0, block.start()) + 1}", block.groups()
            # A block with a comment on every line lists expressions and their values.
            if language == "hcl" and not all(" # " in line for line in source.splitlines()):
                found[place] = source
            elif language == "yaml" and "kind: HclInput" in source:
                found[place] = load(source)["pipeline"][0]["input"]["hcl"]
            elif language == "yaml" and "kind: RenderHcl" in source:
                found[place] = load(source)["source"]
    assert len(found) > 15
    return {place: hcl if hcl.startswith("-- ") else f"-- main.hcl --\n{hcl}" for place, hcl in found.items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def channel(folder):
    with (
        serving(folder, BIN / "function-hcl", "--address=127.0.0.1:0", "--insecure") as (_, address),
        grpc.insecure_channel(address, DIRECT) as opened,
    ):
        yield opened


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("hcl", examples().values(), ids=examples().keys())
def test_every_example_settles_and_deletes_nothing(channel, host, hcl):
    cluster = Cluster(channel, host, hcl)
    for _ in range(3):
        answer = cluster.reconcile()
        assert messages(answer, severity="SEVERITY_FATAL") == []
    assert cluster.deleted == []
    cannot_be_found = host == "v1" and re.search(r"^ +namespace +=", hcl, re.MULTILINE)
    assert len(messages(answer, reason="incomplete")) == (1 if cannot_be_found else 0)


CHAIN = """-- main.hcl --
resources disk {
  for_each = toset(req.extra_resources.second[0].data.zones)
  template { body = { cpu = req.extra_resources.first[0].data.cpu } }
}
requirement second {
  select {
    apiVersion = "apiextensions.crossplane.io/v1beta1"
    kind       = "EnvironmentConfig"
    matchName  = req.extra_resources.first[0].data.next
  }
}
requirement first {
  select {
    apiVersion = "apiextensions.crossplane.io/v1beta1"
    kind       = "EnvironmentConfig"
    matchName  = "limits"
  }
}
"""


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("missing", ["limits", "zones"])
def test_a_required_resource_that_goes_missing_stops_the_reconcile_until_it_is_back(channel, host, missing):
    cluster = Cluster(channel, host, CHAIN)
    without = [each for each in OTHERS if each["metadata"]["name"] != missing]
    for others in (OTHERS, OTHERS, without, OTHERS):
        cluster.others = others
        assert bool(messages(cluster.reconcile(), severity="SEVERITY_FATAL")) == (others is without)
        assert sorted(cluster.resources) == ["disk-a", "disk-b"] and cluster.deleted == []


@pytest.mark.parametrize("host", HOSTS)
def test_a_required_resource_can_be_renamed(channel, host):
    cluster = Cluster(channel, host, CHAIN)
    cluster.reconcile()
    cluster.others = [{**ENVIRONMENT, "metadata": {"name": "quotas"}, "data": {"cpu": "8", "next": "zones"}}, OTHERS[1]]
    cluster.hcl = CHAIN.replace('"limits"', '"quotas"')
    assert messages(cluster.reconcile(), severity="SEVERITY_FATAL") == []
    assert cluster.resources["disk-a"]["resource"]["cpu"] == "8" and cluster.deleted == []


def test_resources_that_the_step_supplies_need_no_requirement(channel):
    hcl = "-- a --\nresource r { body = { a = req.extra_resources.old[0].n, b = req.extra_resources.new[0].n } }"
    found = {"items": [{"resource": {"n": 1}}]}
    answer = call(channel, hcl, extraResources={"old": found}, requiredResources={"new": found, "old": {}})
    assert answer["desired"]["resources"]["r"]["resource"] == {"a": 1, "b": 1} and "requirements" not in answer


def test_an_incomplete_condition_is_fatal_only_if_it_would_delete(channel):
    hcl = "-- a --\nresource db {\ncondition = req.composite.absent\nbody = {}\n}"
    live = {"resources": {"db": {"resource": {"kind": "DB"}}}}
    [fatal] = messages(call(channel, hcl, observed=live), severity="SEVERITY_FATAL")
    assert "a:2,13-33: existing resource db" in fatal and "try(" in fatal
    assert messages(call(channel, hcl), severity="SEVERITY_FATAL") == []
    assert messages(call(channel, hcl, observed=live, desired=live), severity="SEVERITY_FATAL") == []


@pytest.mark.parametrize(
    ("block", "is_held"),
    [
        ("resource r { body = { a = req.absent } }", True),
        ("group {\ncondition = req.absent\nresource r { body = {} }\n}", True),
        ("resources r {\ncondition = req.absent\nfor_each = [1]\ntemplate { body = {} }\n}", True),
        ("resource r {\ncondition = false\nbody = {}\n}", False),
        ("composite status { body = { a = req.absent } }", False),
    ],
)
def test_readiness_is_held_only_for_a_deferred_resource_and_can_be_turned_off(channel, block, is_held):
    def ready(**settings):
        return call(channel, QUEUE + block, input=settings)["desired"].get("composite", {}).get("ready")

    assert ready() == ready(holdReadiness=True) == ("READY_FALSE" if is_held else None)
    assert ready(holdReadiness=False) is None


def test_the_ttl_is_a_duration(channel):
    for given, sent in [(None, "60s"), ("1h30m", "5400s"), ("1.5s", "1.500s"), ("0s", "0s")]:
        assert call(channel, QUEUE, input={"ttl": given})["meta"]["ttl"] == sent
    for given in ("soon", "-1s", "", 30):
        [fatal] = messages(call(channel, QUEUE, input={"ttl": given}), severity="SEVERITY_FATAL")
        assert '"ttl" must be a duration' in fatal


def test_no_dump_holds_the_value_of_a_required_secret(folder, channel):
    encoded = base64.b64encode(b"spring-tide").decode()
    found = {"login": {"items": [{"resource": {"kind": "Secret", "data": {"password": encoded}}}]}}
    hcl = "-- a --\nresource r { body = { copy = base64decode(req.extra_resources.login[0].data.password) } }"
    call(channel, hcl, input={"debug": True}, requiredResources=found)
    log = (folder / "server.log").read_text()
    assert "copy: <redacted>" in log and "spring-tide" not in log and encoded not in log


def test_no_log_or_error_holds_a_credential(folder, channel):
    copies = "-- a --\nresource r { body = { a = req.credentials.registry.token } }"
    answer = call(channel, copies, input={"debug": True}, credentials=CREDENTIALS)
    assert answer["desired"]["resources"]["r"]["resource"] == {"a": SECRET}
    names = "name = base64decode(req.credentials.registry.token)"
    repeats = f"-- a --\nresources r {{\nfor_each = [1, 2]\n{names}\ntemplate {{ body = {{}} }}\n}}"
    [fatal] = messages(call(channel, repeats, credentials=CREDENTIALS), severity="SEVERITY_FATAL")
    shown = fatal + (folder / "server.log").read_text()
    assert "a: <redacted>" in shown and '"<redacted>"' in fatal and "tidewater" not in shown and SECRET not in shown
