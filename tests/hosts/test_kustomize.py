"""Our functions beside kustomize."""

from support import kustomize, load, load_all, resource_list, run


def test_set_labels_v0_1_has_kustomizes_rules(tmp_path):
    selector = {"matchLabels": {"old": "a"}}
    term = {"labelSelector": selector}
    affinity = {
        "requiredDuringSchedulingIgnoredDuringExecution": [term],
        "preferredDuringSchedulingIgnoredDuringExecution": [{"podAffinityTerm": term}],
    }
    pod = {"affinity": {"podAffinity": affinity, "podAntiAffinity": affinity}, "topologySpreadConstraints": [term]}
    # Unlike kustomize, we change an affinity term only if it matches pods of the list.
    workload = {"selector": selector, "template": {"metadata": {"labels": {"old": "a"}}, "spec": pod}}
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
    ]
    labels = {"old": "b", "new": "c"}
    theirs = kustomize(tmp_path, items, {"labels": [{"pairs": labels, "includeSelectors": True}]})
    config = {"apiVersion": "v1", "kind": "ConfigMap", "data": labels}
    ours = run("set-labels", "--as-tag", "v0.1", stdin=resource_list(items, config))
    assert load(ours.stdout)["items"] == load_all(theirs.stdout), theirs.stderr
