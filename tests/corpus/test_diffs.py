"""On real packages, only the intended lines change."""

import re
from collections import Counter

from support import load, run


def changed_lines(folder, before, after):
    (folder / "before").write_text(before)
    (folder / "after").write_text(after.rpartition("\nfunctionConfig:")[0] + "\n")
    lines = run("diff", folder / "before", folder / "after", check=False).stdout.splitlines()
    return [Counter(line[1:].strip() for line in lines if line.startswith(mark)) for mark in "<>"]


def is_local(item):
    return item["metadata"].get("annotations", {}).get("config.kubernetes.io/local-config") not in (
        None,
        "",
        "false",
        False,
    )


def test_set_labels_only_adds_the_label(tmp_path, corpus_list):
    output = run("set-labels", "zone=tide", stdin=corpus_list).stdout
    removed, added = changed_lines(tmp_path, corpus_list, output)
    opened = {re.sub(r"(, )?zone: tide|\"zone\": \"tide\"", "", line) for line in added}
    # An empty or null map gains the label, and a missing one is created.
    assert set(removed) <= opened | {"labels: {}", "labels: null", "metadata: {}"}
    assert opened - set(removed) <= {"", "labels:", "metadata:", "selector:", "matchLabels:", "spec:"}
    for item in load(output)["items"]:
        assert ((item["metadata"].get("labels") or {}).get("zone") == "tide") != is_local(item)


def test_set_namespace_only_changes_namespaces(tmp_path, corpus_list):
    # All packages in one namespace is no result to deploy, but it reaches every kind of field.
    allowed = "--allow=broken-link,duplicate-resource"
    output = run("set-namespace", allowed, "namespace=tide", stdin=corpus_list).stdout
    removed, added = changed_lines(tmp_path, corpus_list, output)
    # These annotations, and a Certificate's names for a Service, have a namespace inside their text.
    depends_on, injected = "config.kubernetes.io/depends-on: ", "cert-manager.io/inject-ca-from(-secret)?: "
    service = r"- [\w-]+\.{}\.svc(\.cluster\.local)?".format
    # An affinity term lists the namespace of the pods that it matches.
    assert added.pop('- "tide"') == removed.pop('- "default"') == 1
    assert added.total() > 400
    for line in added:
        in_text = rf"{depends_on}.*/tide\b.*|{injected}['\"]?tide/.*|{service('tide')}"
        assert re.fullmatch(rf"(- )?name(space)?: ['\"]?tide['\"]?( #.*)?|{in_text}", line)
    for line in removed:
        assert re.match(rf"(- )?name(space)?:|{depends_on}|{injected}|" + service(r"[\w-]+"), line)
    assert "".join(sorted(re.findall("#.*", "\n".join(added.elements())))) == "".join(
        sorted(re.findall("#.*", "\n".join(removed.elements())))
    )
