//! Templates and constraints, from the items to the results.

mod engines;
mod golden;
mod loading;
mod matching;
mod opa;
mod refusals;
mod rego;
mod typos;
mod view;
mod workloads;

use krm_sdk::{Context, KubeObject, Processor, ResourceList};
use serde_json::{Value as Json, json};

/// A template for the kind `Rule`, whose target has `source`.
fn template(mut source: Json) -> Json {
    source["target"] = json!("admission.k8s.gatekeeper.sh");
    json!({
        "apiVersion": "templates.gatekeeper.sh/v1",
        "kind": "ConstraintTemplate",
        "metadata": {"name": "rule"},
        "spec": {"crd": {"spec": {"names": {"kind": "Rule"}}}, "targets": [source]},
    })
}

fn rego_template(rules: &str) -> Json {
    template(json!({"rego": format!("package rule\n{rules}")}))
}

fn constraint(spec: &Json) -> Json {
    let api_version = "constraints.gatekeeper.sh/v1beta1";
    json!({"apiVersion": api_version, "kind": "Rule", "metadata": {"name": "c"}, "spec": spec})
}

fn for_pods() -> Json {
    constraint(&json!({"match": {"kinds": [{"kinds": ["Pod"]}]}}))
}

fn pod() -> Json {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop"}})
}

/// Each result as `severity: message`, without the line that names the constraint.
fn results(items: &[Json]) -> Vec<String> {
    let items = items.iter().map(|item| KubeObject::encode(item).unwrap());
    let mut list = ResourceList::new(items.collect());
    gatekeeper::FUNCTION
        .process(&Context::new(), &mut list)
        .unwrap();
    let lines = list.results.iter().map(|result| {
        let message = result.message.trim_end_matches("\nviolatedConstraint: c");
        format!("{}: {message}", result.severity)
    });
    lines.collect()
}

#[track_caller]
fn assert_one_error(items: &[Json], said: &str) {
    let results = results(items);
    let is_expected = |result: &String| result.starts_with("error") && result.contains(said);
    assert!(
        results.len() == 1 && is_expected(&results[0]),
        "{results:?}"
    );
}
