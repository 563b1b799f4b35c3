//! Slips that make a constraint check less than it seems to.

use serde_json::{Value as Json, json};

use crate::{constraint, rego_template, results};

fn warnings(constraint: Json) -> Vec<String> {
    let mut template = rego_template("violation[x] { x := input.absent }");
    let label = json!({"type": "object", "properties": {"allowedRegex": {"type": "string"}}});
    let properties = json!({
        "repos": {"type": "array", "items": {"type": "string"}},
        "labels": {"type": "array", "items": label},
    });
    template["spec"]["crd"]["spec"]["validation"] =
        json!({"openAPIV3Schema": {"type": "object", "properties": properties}});
    let item = |api_version, kind| json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "web"}});
    results(&[
        template,
        constraint,
        item("apps/v1", "Deployment"),
        item("v1", "Service"),
    ])
}

fn for_kinds(kinds: &Json) -> Json {
    constraint(&json!({"match": {"kinds": kinds}}))
}

#[test]
fn a_misspelt_key_is_an_error() {
    for (spec, field, meant) in [
        (json!({"parameter": {}}), "parameter", "parameters"),
        (
            json!({"parameters": {"repo": []}}),
            "parameters.repo",
            "repos",
        ),
        (
            json!({"parameters": {"labels": [{"allowRegex": "a"}]}}),
            "parameters.labels[0].allowRegex",
            "allowedRegex",
        ),
        (
            json!({"match": {"namespace": "a"}}),
            "match.namespace",
            "namespaces",
        ),
        (
            json!({"match": {"kinds": [{"kind": "Pod"}]}}),
            "match.kinds[0].kind",
            "kinds",
        ),
    ] {
        let expected = format!("error: unknown field `spec.{field}`; did you mean `{meant}`?");
        assert_eq!(warnings(constraint(&spec)), [expected]);
    }
}

#[test]
fn a_kind_that_is_nearly_matched_is_a_warning() {
    for kinds in [
        json!([{"apiGroups": ["apps"], "kinds": ["deployments"]}]),
        json!([{"apiGroups": ["apps/v1"], "kinds": ["Deployment"]}]),
        json!([{"apiGroups": [""], "kinds": ["Pod", "Deployment"]}]),
        json!([{"kinds": ["deployment"]}]),
    ] {
        let expected = "warning: no Deployment is checked against c; to match them, write \
                        `{apiGroups: [\"apps\"], kinds: [Deployment]}`";
        assert_eq!(warnings(for_kinds(&kinds)), [expected]);
    }
}

#[test]
fn a_rule_for_other_kinds_is_no_warning() {
    for kinds in [
        json!([{"apiGroups": [""], "kinds": ["Pod"]}]),
        json!([{"apiGroups": ["serving.knative.dev"], "kinds": ["Service"]}]),
        json!([{"apiGroups": ["extensions"], "kinds": ["Deployment"]}, {"apiGroups": ["apps"]}]),
    ] {
        assert_eq!(warnings(for_kinds(&kinds)), [""; 0]);
    }
}

#[test]
fn a_constraint_in_a_misspelt_group_is_a_warning() {
    let mut misplaced = constraint(&json!({}));
    misplaced["apiVersion"] = json!("constraint.gatekeeper.sh/v1beta1");
    let expected =
        "warning: this checks nothing, since a constraint's group is constraints.gatekeeper.sh";
    assert_eq!(warnings(misplaced), [expected]);
}
