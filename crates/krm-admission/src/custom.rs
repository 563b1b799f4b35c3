//! Custom resources, which the API server knows only by their schema.

use krm_core::yaml::NodeRef;
use serde_json::Value as Json;

use crate::as_sent;

/// Fills in the defaults of an OpenAPI schema, and drops the null fields that it does not allow.
///
/// As in a cluster, a default inside a map applies only if that map is there.
pub fn apply_schema(schema: NodeRef<'_>, value: &mut Json) {
    match value {
        Json::Array(list) => {
            if let Some(element_schema) = schema.get("items") {
                for element in list {
                    apply_schema(element_schema, element);
                }
            }
        }
        Json::Object(fields) => {
            let properties = schema.get("properties");
            let schema_of = |key: &str| {
                let listed = properties.and_then(|properties| properties.get(key));
                listed.or(schema
                    .get("additionalProperties")
                    .filter(|others| others.is_mapping()))
            };
            fields.retain(|key, field| !field.is_null() || schema_of(key).is_none_or(is_nullable));
            for (key, field_schema) in properties.into_iter().flat_map(NodeRef::fields) {
                if let Some(default) = field_schema.get("default").filter(|node| !node.is_null()) {
                    fields.entry(key).or_insert_with(|| as_sent(default));
                }
            }
            for (key, field) in fields {
                if let Some(field_schema) = schema_of(key) {
                    apply_schema(field_schema, field);
                }
            }
        }
        _ => {}
    }
}

fn is_nullable(schema: NodeRef<'_>) -> bool {
    schema.get("nullable").and_then(NodeRef::as_yaml_1_1_bool) == Some(true)
}

/// For a kind whose schema we lack. Few schemas allow a null.
pub(crate) fn drop_null_fields(value: &mut Json) {
    match value {
        Json::Array(list) => {
            for element in list {
                drop_null_fields(element);
            }
        }
        Json::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            for field in fields.values_mut() {
                drop_null_fields(field);
            }
        }
        _ => {}
    }
}
