//! Prints the data file of kubeconform: a JSON object with one kind or definition on each line, so that the function
//! can find one without parsing the others.

mod kinds;

use std::collections::BTreeMap;

use schemars::SchemaGenerator;
use serde_json::{Map, Value, json};

fn main() {
    let mut generator = SchemaGenerator::default();
    let mut schemas: BTreeMap<_, _> = kinds::all(&mut generator).into_iter().collect();
    schemas.extend(generator.take_definitions(false));
    let lines = schemas
        .iter()
        .map(|(name, schema)| format!("\"{name}\":{}", correct(name, reduce(schema))));
    println!("{{\n{}\n}}", lines.collect::<Vec<_>>().join(",\n"));
}

/// Keeps the keywords that are checked. An unexpected one stops the tool, so that no new rule is lost unnoticed.
fn reduce(schema: &Value) -> Value {
    let mut kept = Map::new();
    for (keyword, value) in schema.as_object().expect("a schema is an object") {
        let value = match (keyword.as_str(), value) {
            ("description" | "format", _) => continue,
            ("type" | "required" | "x-kubernetes-int-or-string", _) => value.clone(),
            ("$ref", Value::String(target)) => target.rsplit('/').next().into(),
            ("items" | "additionalProperties", _) => reduce(value),
            ("oneOf", Value::Array(branches)) => branches.iter().map(reduce).collect(),
            ("properties", Value::Object(fields)) => Value::Object(
                fields
                    .iter()
                    .map(|(name, field)| (name.clone(), reduce(field)))
                    .collect(),
            ),
            _ => panic!("unexpected keyword {keyword}: {value}"),
        };
        kept.insert(keyword.clone(), value);
    }
    kept.into()
}

/// The crate requires `name` of these, and Kubernetes does not.
const OPTIONAL_NAME: [&str; 8] = [
    "ConfigMapEnvSource",
    "ConfigMapKeySelector",
    "ConfigMapProjection",
    "ConfigMapVolumeSource",
    "LocalObjectReference",
    "SecretEnvSource",
    "SecretKeySelector",
    "SecretProjection",
];

/// The crate requires `metadata` of every resource, even of a StatefulSet's claim templates. Kubernetes requires it
/// of these.
const REQUIRED_METADATA: [&str; 3] = [
    "io.k8s.api.apiserverinternal.v1alpha1.StorageVersion",
    "io.k8s.api.core.v1.Event",
    "io.k8s.api.resource.v1alpha3.ResourcePoolStatusRequest",
];

/// Mends the definitions in which the crate departs from what Kubernetes accepts.
fn correct(name: &str, mut schema: Value) -> Value {
    match name.rsplit_once('.').map(|(_, short)| short) {
        Some("Quantity") => return json!({"type": ["number", "string"]}),
        Some("IntOrString") => return json!({"type": ["integer", "string"]}),
        Some("JSON" | "RawExtension" | "FieldsV1") => return json!({}),
        _ => {}
    }
    let keywords = schema.as_object_mut().expect("a schema is an object");
    let Some(Value::Array(mut required)) = keywords.remove("required") else {
        return schema;
    };
    if keywords["properties"].get("apiVersion").is_some() && !REQUIRED_METADATA.contains(&name) {
        required.retain(|field| field != "metadata");
    }
    if name
        .strip_prefix("io.k8s.api.core.v1.")
        .is_some_and(|short| OPTIONAL_NAME.contains(&short))
    {
        required.retain(|field| field != "name");
    }
    if name == "io.k8s.api.events.v1.Event" {
        required.insert(0, "eventTime".into());
    }
    if !required.is_empty() {
        keywords.insert("required".to_owned(), required.into());
    }
    schema
}
