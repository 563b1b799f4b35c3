//! Gatekeeper makes a CRD of a `v1` template, so the schema of its parameters must be structural.

use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Code, KubeObject, Results};

const TYPES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];

/// Reports each part of the schema at `path` that a cluster would refuse.
pub(crate) fn report(template: &KubeObject, path: &Path, results: &mut Results) {
    let Some(schema) = template.at(path).filter(|schema| !schema.is_null()) else {
        return;
    };
    if let Some(advice) = fault(schema) {
        let message = format!("Gatekeeper refuses this schema in a v1 template; {advice}");
        results
            .fault(Code::RefusedPolicy, message)
            .at(template, path);
    }
    for key in ["items", "additionalProperties"] {
        if schema
            .get(key)
            .is_some_and(|inner| inner.as_bool().is_none())
        {
            report(template, &path.clone().with(key), results);
        }
    }
    for (name, _) in schema
        .get("properties")
        .into_iter()
        .flat_map(NodeRef::fields)
    {
        report(
            template,
            &path.clone().with("properties").with(name),
            results,
        );
    }
}

fn fault(schema: NodeRef<'_>) -> Option<String> {
    let is_on = |key| schema.get(key).and_then(NodeRef::as_yaml_1_1_bool) == Some(true);
    let needs_no_type =
        is_on("x-kubernetes-int-or-string") || is_on("x-kubernetes-preserve-unknown-fields");
    match schema.get("type").and_then(NodeRef::as_str) {
        _ if !schema.is_mapping() => Some("write a map, such as `{type: string}`".to_owned()),
        Some("array") if schema.get("items").is_none() => Some("give the array `items`".to_owned()),
        _ if is_on("uniqueItems") => Some("remove `uniqueItems`".to_owned()),
        _ if is_on("required") => Some("list the field in its parent's `required`".to_owned()),
        Some(name) if TYPES.contains(&name) => None,
        None if needs_no_type => None,
        _ => Some(format!("give it a `type` of {}", TYPES.join(", "))),
    }
}
