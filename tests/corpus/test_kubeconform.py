"""On real packages, kubeconform reports the faults that are there and no others."""

from collections import Counter

from support import load, run

# Templates with placeholders, which are no base64, or break the rules of definitions in other packages.
CUSTOM = {
    ("BareMetalHost", "spec.bootMACAddress"): 1,
    ("Metal3Cluster", "spec.controlPlaneEndpoint.port"): 1,
    ("Metal3MachineTemplate", "spec.template.spec.image.checksumType"): 2,
    ("Metal3MachineTemplate", "spec.template.spec.image.format"): 2,
    ("Secret", "data.password"): 1,
    ("Secret", "data.username"): 1,
}


def errors(stream, *arguments):
    done = run("kubeconform", *arguments, stdin=stream, check=False)
    assert done.returncode == 1
    assert done.stdout.startswith(stream), "the items are unchanged"
    return [result for result in load(done.stdout)["results"] if result["severity"] == "error"]


def places(results):
    return Counter((result["resourceRef"]["kind"], result["field"]["path"]) for result in results)


def test_only_the_real_faults_are_found(corpus_list):
    assert places(errors(corpus_list)) == CUSTOM


def test_strict_adds_one_field_that_a_definition_lacks(corpus_list):
    """The corpus defines PackageVariant three times, and the first definition is an older one."""
    lenient = errors(corpus_list)
    added = [result for result in errors(corpus_list, "strict=true") if result not in lenient]
    assert set(places(added)) == {("PackageVariant", "spec.upstream")}
    assert {result["message"] for result in added} == {"additional properties 'workspaceName' not allowed"}
