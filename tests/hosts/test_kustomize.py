"""Our functions under kustomize, and beside it."""

import os

from support import BIN, kustomize, load, load_all, resource_list, run, write_files


def build_with_set_namespace(folder, namespace):
    config = f"""
apiVersion: fn.kpt.dev/v1alpha1
kind: SetNamespace
metadata:
  name: move
  annotations:
    config.kubernetes.io/function: "container: {{image: set-namespace}}"
namespace: {namespace}
"""
    service = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n"
    kustomization = "resources: [service.yaml]\ntransformers: [move.yaml]\n"
    write_files(folder, {"move.yaml": config, "service.yaml": service, "kustomization.yaml": kustomization})
    # kubectl runs functions only as containers, so a stand-in for docker starts the binary.
    (folder / "docker").write_text(f"#!/bin/sh\nexec '{BIN}/set-namespace'\n")
    (folder / "docker").chmod(0o755)
    path = {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    return run("kubectl", "kustomize", "--enable-alpha-plugins", folder, check=False, env=path)


def test_a_function_is_a_transformer(tmp_path):
    built = build_with_set_namespace(tmp_path, "shop")
    assert load(built.stdout)["metadata"] == {"name": "web", "namespace": "shop"}, built.stderr


def test_its_error_reaches_the_user(tmp_path):
    built = build_with_set_namespace(tmp_path, "''")
    assert built.returncode == 1
    assert "`namespace` should not be empty" in built.stderr


def test_set_labels_v0_1_has_kustomizes_rules(tmp_path):
    selector = {"matchLabels": {"old": "a"}}
    term = {"labelSelector": selector}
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
    ]
    labels = {"old": "b", "new": "c"}
    theirs = kustomize(tmp_path, items, {"labels": [{"pairs": labels, "includeSelectors": True}]})
    config = {"apiVersion": "v1", "kind": "ConfigMap", "data": labels}
    ours = run("set-labels", "--as-tag", "v0.1", stdin=resource_list(items, config))
    assert load(ours.stdout)["items"] == load_all(theirs.stdout), theirs.stderr
