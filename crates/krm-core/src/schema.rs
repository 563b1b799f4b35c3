//! The JSON Schema of a function's config, with which editors complete and check config files.
//!
//! The schema describes the whole file, in each form that the [`ConfigRules`] accept. The doc
//! comments of the fields become their descriptions. `Cli::schema` prints it.
//!
//! ```
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Scale {
//!     /// How many pods to run.
//!     replicas: u32,
//! }
//!
//! let schema = krm_sdk::schema::of::<Scale>(&krm_sdk::ConfigRules::new());
//! assert!(schema.contains("How many pods to run."));
//! ```

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::config::{GROUP, serde_name};
use crate::kptfile::Manifest;
use crate::{ConfigMapData, ConfigRules, Generator, Result, Runner, UnknownFields};

/// Stands for a field that takes any value: `#[schemars(with = "krm_sdk::schema::Any")]`.
pub type Any = Value;

/// The schema of a [`Runner`]'s config, as JSON text.
pub fn of_runner<R: Runner + JsonSchema>() -> String {
    of::<R>(&R::config_rules())
}

/// The schema of a [`Generator`]'s config, as JSON text.
pub fn of_generator<G: Generator + JsonSchema>() -> String {
    of::<G>(&G::config_rules())
}

/// The schema of the configs that `rules` bind to `T`, as JSON text.
pub fn of<T: DeserializeOwned + JsonSchema>(rules: &ConfigRules) -> String {
    let type_name = [serde_name::<T>()];
    let kinds = rules.kinds.unwrap_or(&type_name);
    let typed_reading = Reading {
        refuses_unknown: rules.unknown_fields != UnknownFields::Ignore,
        parses_strings: false,
    };
    let (fields, mut definitions) = derive::<T>();
    for definition in definitions.values_mut() {
        typed_reading.apply(definition);
    }

    let mut typed = fields.clone();
    typed["properties"] = typed.get("properties").cloned().unwrap_or(json!({}));
    typed_reading.apply(&mut typed);
    add_header(&mut typed, api_version(rules), kinds);

    let mut data = match rules.config_map {
        ConfigMapData::Fields => fields,
        ConfigMapData::Into(field) => fields["properties"]
            .get(field)
            .cloned()
            .unwrap_or(json!({})),
        ConfigMapData::Refused => return finish(typed, kinds, definitions),
    };
    let data_reading = Reading {
        parses_strings: true,
        ..typed_reading
    };
    data_reading.apply(&mut data);
    let mut config_map = json!({"type": "object"});
    if data.get("required").is_some() {
        config_map["required"] = json!(["data"]);
    } else {
        allow(&mut data, &["null"]);
    }
    config_map["properties"] = json!({"data": data});
    if rules.unknown_fields == UnknownFields::Warn {
        exempt_package_context(&mut config_map);
    }
    add_header(&mut config_map, json!({"const": "v1"}), &["ConfigMap"]);
    if kinds.is_empty() {
        return finish(config_map, kinds, definitions);
    }
    let either = json!({"if": has_kind("ConfigMap"), "then": config_map, "else": typed});
    finish(either, kinds, definitions)
}

/// The schema of a config of any kind that a function reads with
/// [`Context::config_data`](crate::Context::config_data), as JSON text.
///
/// `keys` gives the name and the description of each key in `data`, whose value is a scalar. With
/// no keys, `data` may hold anything.
pub fn of_data(keys: &[(&str, &str)]) -> String {
    let mut data = json!({"type": ["object", "null"]});
    for (name, description) in keys {
        let scalar = ["string", "number", "boolean", "null"];
        data["properties"][name] = json!({"description": description, "type": scalar});
        data["additionalProperties"] = json!(false);
    }
    let config = json!({"type": "object", "properties": {"data": data}});
    finish(config, &[], Definitions::new())
}

/// The schema of a config that is itself a resource of any kind, or a `List`, as JSON text.
pub fn of_any_resource() -> String {
    let named = json!({"type": "object", "required": ["name"]});
    let resource = json!({
        "type": "object",
        "required": ["apiVersion", "kind", "metadata"],
        "properties": {"metadata": named},
    });
    let list = json!({"properties": {"items": {"type": ["array", "null"], "items": resource}}});
    let either = json!({"if": has_kind("List"), "then": list, "else": resource});
    finish(either, &["Resource"], Definitions::new())
}

/// Joins two schemas, for a function that binds different kinds to different types. A config of
/// this `kind` must fit the first, and any other config the second. Text that is not JSON is an
/// error.
pub fn by_kind(kind: &str, schema: &str, otherwise: &str) -> Result<String> {
    let mut joined = json!({"if": has_kind(kind)});
    let mut definitions = Definitions::new();
    let mut title = None;
    for (branch, text) in [("then", schema), ("else", otherwise)] {
        let mut keywords: serde_json::Map<String, Value> = serde_json::from_str(text)?;
        keywords.remove("$schema");
        title = keywords.remove("title");
        // A reference names a definition from the top of the file.
        if let Some(Value::Object(own)) = keywords.remove("definitions") {
            definitions.extend(own);
        }
        joined[branch] = Value::Object(keywords);
    }
    let title = title.as_ref().and_then(Value::as_str).unwrap_or(kind);
    Ok(finish(joined, &[title], definitions))
}

/// For a test: panics unless the file holds `schema`. With `INSTA_UPDATE=always`, which also
/// records golden cases, it writes the file. A test's paths start at its crate's folder.
#[track_caller]
pub fn assert_file_is_current(path: &str, schema: &str) {
    // Git may have changed the line breaks.
    let saved = std::fs::read_to_string(path).map(|text| text.replace("\r\n", "\n"));
    if saved.is_ok_and(|saved| saved == schema.replace("\r\n", "\n")) {
        return;
    }
    assert!(
        std::env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always"),
        "{path} is missing or out of date; run this test with INSTA_UPDATE=always to write it"
    );
    if let Err(error) = std::fs::write(path, schema) {
        panic!("cannot write {path}: {error}");
    }
}

/// The schema of a Kptfile, as JSON text.
pub fn of_kptfile() -> String {
    let (mut schema, definitions) = derive::<Manifest>();
    let reading = Reading {
        refuses_unknown: true,
        parses_strings: false,
    };
    reading.apply(&mut schema);
    add_header(&mut schema, json!({"const": "kpt.dev/v1"}), &["Kptfile"]);
    finish(schema, &["Kptfile"], definitions)
}

type Definitions = serde_json::Map<String, Value>;

/// What schemars says of a type. Only recursive types need definitions.
fn derive<T: JsonSchema>() -> (Value, Definitions) {
    let mut settings = SchemaSettings::draft07();
    settings.inline_subschemas = true;
    let mut generator = settings.into_generator();
    let mut schema = generator.subschema_for::<T>();
    for transform in generator.transforms_mut() {
        transform.transform(&mut schema);
    }
    let fields = Value::Object(std::mem::take(schema.ensure_object()));
    (fields, generator.take_definitions(true))
}

fn finish(mut schema: Value, kinds: &[&str], definitions: Definitions) -> String {
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!(kinds.first().unwrap_or(&"ConfigMap"));
    if !definitions.is_empty() {
        schema["definitions"] = Value::Object(definitions);
    }
    // The text must not depend on whether another crate makes serde_json keep the order of keys.
    schema.sort_all_objects();
    format!("{schema:#}\n")
}

fn has_kind(kind: &str) -> Value {
    json!({"properties": {"kind": {"const": kind}}, "required": ["kind"]})
}

fn api_version(rules: &ConfigRules) -> Value {
    let group = rules.group.unwrap_or(GROUP);
    let usual = format!("{group}/{}", rules.version.unwrap_or("v1alpha1"));
    let literal = |text: &str| text.replace('.', r"\.");
    let group = match rules.group {
        None => "(.*/)?".to_owned(),
        Some("") => String::new(),
        Some(group) => literal(group) + "/",
    };
    let version = rules.version.map_or("[^/]+".to_owned(), literal);
    json!({"type": "string", "pattern": format!("^{group}{version}$"), "default": usual})
}

/// The package context holds values for every function, so none of its keys is unknown.
fn exempt_package_context(config_map: &mut Value) {
    let data = &mut config_map["properties"]["data"];
    if data.get("additionalProperties") != Some(&json!(false)) {
        return;
    }
    data["additionalProperties"] = json!(true);
    let fields = data["properties"].as_object().into_iter().flatten();
    let mut known: Vec<String> = fields.map(|(name, _)| name.clone()).collect();
    known.sort();
    let named = json!({"properties": {"name": {"const": "kptfile.kpt.dev"}}, "required": ["name"]});
    config_map["if"] = json!({"properties": {"metadata": named}, "required": ["metadata"]});
    config_map["else"] = json!({"properties": {"data": {"propertyNames": {"enum": known}}}});
}

/// Adds the fields that every resource has.
fn add_header(schema: &mut Value, api_version: Value, kinds: &[&str]) {
    schema["type"] = json!("object");
    schema["properties"]["apiVersion"] = api_version;
    schema["properties"]["kind"] = json!({"enum": kinds});
    schema["properties"]["metadata"] = json!({"type": ["object", "null"]});
    let mut required = vec![json!("apiVersion"), json!("kind")];
    for field in schema["required"].as_array().into_iter().flatten() {
        if !required.contains(field) {
            required.push(field.clone());
        }
    }
    schema["required"] = Value::Array(required);
}

/// How a config is read, where that differs from how serde reads JSON.
#[derive(Clone, Copy)]
struct Reading {
    refuses_unknown: bool,
    parses_strings: bool,
}

impl Reading {
    /// Makes a schema accept what the function accepts, so that an editor raises no false alarm.
    fn apply(self, schema: &mut Value) {
        let is_parsed = |name| self.parses_strings && has_type(schema, name);
        if has_type(schema, "string") && schema.get("enum").or(schema.get("const")).is_none() {
            allow(schema, &["number", "boolean"]);
        } else if ["integer", "number", "boolean"].into_iter().any(is_parsed) {
            allow(schema, &["string"]);
        }
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let Some(keywords) = schema.as_object_mut() else {
            return;
        };
        // A flattened enum spreads the fields of one map over several schemas, so none of them can
        // say that a field is unknown.
        let has_fields = keywords.contains_key("properties");
        let mut has_branches = false;
        let in_branch = Self {
            refuses_unknown: self.refuses_unknown && !has_fields,
            ..self
        };
        for (keyword, value) in keywords.iter_mut() {
            match (keyword.as_str(), value) {
                ("properties", Value::Object(fields)) => {
                    for (name, field) in fields {
                        self.apply(field);
                        if !required.contains(&json!(name)) {
                            allow(field, &["null"]);
                        }
                    }
                }
                ("additionalProperties", value) => {
                    self.apply(value);
                    allow(value, &["null"]);
                }
                ("items", Value::Array(tuple)) => {
                    tuple.iter_mut().for_each(|item| self.apply(item))
                }
                ("items", item) => self.apply(item),
                ("allOf" | "anyOf" | "oneOf", Value::Array(branches)) => {
                    has_branches = true;
                    branches
                        .iter_mut()
                        .for_each(|branch| in_branch.apply(branch));
                }
                _ => {}
            }
        }
        if self.refuses_unknown && has_fields && !has_branches {
            keywords
                .entry("additionalProperties")
                .or_insert(json!(false));
        }
    }
}

fn types_of(schema: &Value) -> Vec<Value> {
    match schema.get("type") {
        Some(Value::Array(names)) => names.clone(),
        other => other.cloned().into_iter().collect(),
    }
}

fn has_type(schema: &Value, name: &str) -> bool {
    types_of(schema).contains(&json!(name))
}

/// Adds to the types of a schema, unless it takes every type already.
fn allow(schema: &mut Value, names: &[&str]) {
    let mut types = types_of(schema);
    if !types.is_empty() {
        let missing = names.iter().filter(|name| !has_type(schema, name));
        types.extend(missing.map(|name| json!(name)));
        schema["type"] = Value::Array(types);
    }
}
