//! Steps that check policies.

use crate::{Package, kptfile, pod};

const POLICY: &str = "
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: never}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  validations: [{expression: 'false', messageExpression: \"'no ' + request.name\"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: never}
spec: {policyName: never, validationActions: [Deny]}
";

const JOB: &str = "apiVersion: batch/v1
kind: Job
metadata: {name: b}
spec:
  template:
    spec: {}
";

fn package(step: &str, policy: &str) -> Package {
    let kptfile = kptfile(&format!("{{validators: [{step}]}}"));
    Package::new(&[
        ("Kptfile", &kptfile),
        ("policy.yaml", policy),
        ("pod.yaml", &pod("a")),
        ("job.yaml", JOB),
    ])
}

#[test]
fn selectors_choose_what_is_checked_and_hide_no_policy() {
    let package = package(
        "{image: admission-policy, selectors: [{kind: Job}]}",
        POLICY,
    );
    let run = package.render("").exits(1, "denied request: no b-pod");
    assert!(run.stderr.contains("job.yaml:6:5"), "{}", run.stderr);
    assert!(!run.stderr.contains("no a"), "{}", run.stderr);
}

#[test]
fn a_package_without_constraints_passes_even_a_strict_render() {
    package("{image: gatekeeper}", "")
        .render("--strict")
        .exits(0, "1 function(s)");
}
