//! Reads the schemas that k8s-schemas prints, and prints the table of the types of
//! fields that krm-fields has compiled in.
//! crates/krm-fields/src/types/table.rs describes the format.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

fn main() -> serde_json::Result<()> {
    let schemas: BTreeMap<String, Value> = serde_json::from_reader(std::io::stdin().lock())?;
    let kinds = schemas
        .iter()
        .filter_map(|(kind, schema)| Some((schema["$ref"].as_str()?, kind.as_str())));
    let table = Table {
        kinds: kinds.collect(),
        schemas: &schemas,
    };
    for (name, schema) in &schemas {
        if let Some(fields) = schema["properties"].as_object() {
            let fields = fields
                .iter()
                .map(|(key, field)| format!(" {key}:{}", table.type_of(field)));
            println!("{}{}", table.row_name(name), String::from_iter(fields));
        }
    }
    Ok(())
}

struct Table<'a> {
    schemas: &'a BTreeMap<String, Value>,
    /// The `apiVersion/Kind` of each definition that is a kind.
    kinds: HashMap<&'a str, &'a str>,
}

impl Table<'_> {
    /// `apps/v1/Deployment` for a kind, and `core.v1.PodSpec` for any other definition.
    fn row_name(&self, definition: &str) -> String {
        if let Some(kind) = self.kinds.get(definition) {
            return (*kind).to_owned();
        }
        let parts: Vec<_> = definition.split('.').collect();
        parts[parts.len().saturating_sub(3)..].join(".")
    }

    fn type_of(&self, schema: &Value) -> String {
        if let Some(definition) = schema["$ref"].as_str() {
            let target = &self.schemas[definition];
            return match target.get("properties") {
                Some(_) => self.row_name(definition),
                None => self.type_of(target),
            };
        }
        match schema["type"].as_str() {
            Some("string") => "string".to_owned(),
            Some("integer") => "int".to_owned(),
            Some("boolean") => "bool".to_owned(),
            None if schema["type"][0] == "integer" => "int|string".to_owned(),
            Some("array") => format!("[]{}", self.type_of(&schema["items"])),
            Some("object") if schema["additionalProperties"].is_object() => {
                format!("{{}}{}", self.type_of(&schema["additionalProperties"]))
            }
            // Only a CustomResourceDefinition has alternatives, and the first is the usual one.
            _ => match schema["oneOf"].get(0) {
                Some(first) => self.type_of(first),
                None => "any".to_owned(),
            },
        }
    }
}
