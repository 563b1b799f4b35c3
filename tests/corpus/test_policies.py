"""The templates of Gatekeeper's library that have both Rego and CEL give the same verdicts on either engine."""

import copy
import json

from support import given, load, run


def with_only(template, engine):
    template = copy.deepcopy(template)
    target = template["spec"]["targets"][0]
    target["code"] = [code for code in target["code"] if code["engine"] == engine]
    return template


def is_refused(template, case):
    items = [template, *case["with"], case["subject"]]
    done = run("gatekeeper", stdin=json.dumps({"kind": "ResourceList", "items": items}), check=False)
    results = load(done.stdout).get("results", [])
    assert all("violatedConstraint" in result["message"] for result in results), results
    return any(result["resourceRef"]["kind"] == case["subject"]["kind"] for result in results)


def test_both_engines_agree():
    verdicts = []
    for file in sorted((given("KRM_POLICIES") / "gatekeeper").glob("*.json")):
        suite = json.loads(file.read_text())
        if len(suite["policy"]["spec"]["targets"][0].get("code", [])) < 2:
            continue
        rego, cel = (with_only(suite["policy"], engine) for engine in ("Rego", "K8sNativeValidation"))
        for case in suite["cases"]:
            verdicts.append(is_refused(rego, case))
            assert verdicts[-1] == is_refused(cel, case), f"{file.stem}/{case['name']}"
    assert verdicts.count(True) > 20 and verdicts.count(False) > 20
