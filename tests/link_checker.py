"""Finds the links of a list without the product's table.

It goes by how the Kubernetes API names its fields, and reads every field of every resource. So it also finds the
references that the table might have forgotten.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

Resource = dict[str, Any]
Path = tuple[str | int, ...]

# The keys that do not spell out the kind that they name.
KIND_OF_KEY = {
    "alertmanagers": "service",
    "backendRefs": "service",
    "certificateRefs": "secret",
    "claimName": "persistentvolumeclaim",
    "claimRef": "persistentvolumeclaim",
    "parentRefs": "gateway",
    "volumeName": "persistentvolume",
}
ANNOTATIONS = {"cert-manager.io/inject-ca-from": "certificate", "cert-manager.io/inject-ca-from-secret": "secret"}
SELECTOR_KEYS = ("selector", "podSelector", "labelSelector")


class Link(NamedTuple):
    """The positions of two resources, and the field of the first that leads to the second."""

    source: int
    path: Path
    target: int


def walk(node: Any, path: Path = ()) -> Iterator[tuple[Path, Any, Any]]:
    """Every value with its path and the collection that holds it. Schemas only describe fields."""
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        if key != "openAPIV3Schema":
            yield (*path, key), child, node
            yield from walk(child, (*path, key))


def dig(node: Any, path: Path) -> Any:
    for key in path:
        node = node[key]
    return node


def names_in(item: Resource) -> Iterator[tuple[Path, str, str, str | None]]:
    """The field, a word that ends in the kind, the name and the namespace of each thing that a resource names."""
    for path, value, parent in walk(item):
        if not isinstance(value, str) or (path[0] == "metadata" and path[1] != "annotations"):
            continue
        *_, owner, key = ["", *(step for step in path if isinstance(step, str))]
        for name, namespace in re.findall(r"([a-z0-9-]+)\.([a-z0-9-]+)\.svc\b", value):
            yield path, "service", name, namespace
        if key in ANNOTATIONS:
            namespace, _, name = value.partition("/")
            yield path, ANNOTATIONS[key], name, namespace
        elif key == "resourceNames":
            for resource in dig(item, path[:-2])["resources"]:
                yield path, resource.partition("/")[0].removesuffix("s"), value, None
        elif key == "values" and "scopeName" in dig(item, path[:-2]):
            yield path, dig(item, path[:-2])["scopeName"], value, None
        elif key == "name":
            word = item["kind"] if owner == "dependsOn" else re.sub(r"(KeyRef|Refs?|s)$", "", owner)
            yield path, parent.get("kind") or KIND_OF_KEY.get(owner, word), value, parent.get("namespace")
        elif key.endswith("Name") or key == "serviceAccount":
            yield path, KIND_OF_KEY.get(key, key.removesuffix("Name")), value, None


def selects(selector: Resource, labels: dict[str, str]) -> bool:
    if not {"matchLabels", "matchExpressions"} & selector.keys():
        return selector.items() <= labels.items()
    for rule in selector.get("matchExpressions", []):
        is_met = labels.get(rule["key"]) in rule["values"] if "values" in rule else rule["key"] in labels
        if is_met != (rule["operator"] in ("In", "Exists")):
            return False
    return bool(selector.get("matchLabels", {}).items() <= labels.items())


def pod_labels(item: Resource) -> Iterator[dict[str, str]]:
    for path, value, _ in walk(item.get("spec")):
        if path[-3:] == ("template", "metadata", "labels") or path[-2:] == ("podMetadata", "labels"):
            yield value


def links(items: list[Resource]) -> set[Link]:
    def namespace_of(position: int) -> str | None:
        namespace: str | None = items[position]["metadata"].get("namespace")
        return namespace

    def can_meet(namespace: str | None, position: int) -> bool:
        return None in (namespace, namespace_of(position)) or namespace == namespace_of(position)

    by_name: dict[str, list[int]] = {}
    for position, item in enumerate(items):
        by_name.setdefault(item["metadata"].get("name"), []).append(position)
    pods = [(position, labels) for position, item in enumerate(items) for labels in pod_labels(item)]
    services = [(at, item["metadata"].get("labels", {})) for at, item in enumerate(items) if item["kind"] == "Service"]

    found = set()
    for source, item in enumerate(items):
        home = namespace_of(source)
        for path, word, name, namespace in names_in(item):
            for target in by_name.get(name, []):
                if word.lower().endswith(items[target]["kind"].lower()) and can_meet(namespace or home, target):
                    found.add(Link(source, path, target))
        for path, selector, parent in walk(item):
            if path[-1] in SELECTOR_KEYS and isinstance(selector, dict) and selector:
                for target, labels in services if item["kind"] == "ServiceMonitor" else pods:
                    is_in_reach = any(can_meet(each, target) for each in parent.get("namespaces", [home]))
                    if is_in_reach and selects(selector, labels):
                        found.add(Link(source, path, target))
    return found
