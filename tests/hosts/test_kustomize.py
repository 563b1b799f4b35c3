"""Our functions beside kustomize."""

from support import kustomize, load, load_all, resource_list, run


def test_set_labels_v0_1_has_kustomizes_rules(tmp_path):
    selector = {"matchLabels": {"old": "a"}}
    # Unlike kustomize, we change an affinity term only if it matches a pod of the list.
    neighbour = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "neighbour", "labels": {"near": "x"}}}
    term = {"labelSelector": {"matchLabels": {"near": "x"}}}
    affinity = {
        "requiredDuringSchedulingIgnoredDuringExecution": [term],
        "preferredDuringSchedulingIgnoredDuringExecution": [{"podAffinityTerm": term}],
    }
    pod = {"affinity": {"podAffinity": affinity, "podAntiAffinity": affinity}, "topologySpreadConstraints": [term]}
    workload = {"selector": selector, "template": {"spec": pod}}
    peers = [{"podSelector": selector}, {"namespaceSelector": selector}]
    full = {
        **workload,
        "jobTemplate": {"spec": workload},
        "volumeClaimTemplates": [{"spec": {}}],
        "podSelector": selector,
        "ingress": [{"from": peers}],
        "egress": [{"to": peers}],
    }
    kinds = "Service ReplicationController Deployment ReplicaSet DaemonSet StatefulSet Job CronJob Pod PodTemplate"
    items = [
        {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}
        for api_version in ["v1", "apps/v1", "batch/v1", "policy/v1", "networking.k8s.io/v1", "clay.example/v2"]
        for kind in [*kinds.split(), "PodDisruptionBudget", "NetworkPolicy"]
        for name, spec in [("full", full), ("bare", {})]
    ] + [neighbour]
    labels = {"old": "b", "new": "c"}
    theirs = kustomize(tmp_path, items, {"labels": [{"pairs": labels, "includeSelectors": True}]})
    config = {"apiVersion": "v1", "kind": "ConfigMap", "data": labels}
    ours = run("set-labels", "--as-tag", "v0.1", stdin=resource_list(items, config))
    assert load(ours.stdout)["items"] == load_all(theirs.stdout), theirs.stderr
