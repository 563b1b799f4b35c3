//! Checks a constraint's parameters against its template's OpenAPI schema.
//!
//! Older templates have schemas that are not valid themselves, such as `items: string`, and
//! Gatekeeper accepts them. So a keyword that cannot be read asks for nothing.

use krm_admission::as_sent;
use krm_sdk::yaml::{Kind, NodeRef, Path};

/// The first fault, with its place. `path` is the place of `value`.
pub(crate) fn check(
    schema: NodeRef<'_>,
    value: NodeRef<'_>,
    path: &mut Path,
) -> Result<(), (Path, String)> {
    // A cluster drops a null field before it checks the rest.
    if value.is_null() {
        return Ok(());
    }
    let fault = type_fault(schema, value)
        .or_else(|| value_fault(schema, value))
        .or_else(|| bound_fault(schema, value))
        .or_else(|| combination_fault(schema, value));
    if let Some(fault) = fault {
        return Err((path.clone(), fault));
    }
    if let Some(item_schema) = schema.get("items") {
        for (index, item) in value.items().enumerate() {
            path.push(index);
            check(item_schema, item, path)?;
            path.pop();
        }
    }
    for (key, field) in value.pairs() {
        let key = key.text().unwrap_or_default();
        let listed = schema
            .get("properties")
            .and_then(|properties| properties.get(key));
        if let Some(field_schema) = listed.or_else(|| schema.get("additionalProperties")) {
            path.push(key);
            check(field_schema, field, path)?;
            path.pop();
        }
    }
    Ok(())
}

fn type_fault(schema: NodeRef<'_>, value: NodeRef<'_>) -> Option<String> {
    let want = schema.get("type")?.as_str()?;
    let got = match value.kind() {
        Kind::Null => return None,
        Kind::Bool => "boolean",
        Kind::Int => "integer",
        Kind::Float if value.as_f64()?.fract() == 0.0 => "integer",
        Kind::Float => "number",
        Kind::String if value.as_yaml_1_1_bool().is_some() => "boolean",
        Kind::String => "string",
        Kind::Mapping => "object",
        Kind::Sequence => "array",
    };
    let fits = got == want || (got, want) == ("integer", "number");
    (!fits).then(|| format!("got {got}, want {want}"))
}

fn value_fault(schema: NodeRef<'_>, value: NodeRef<'_>) -> Option<String> {
    if let Some(choices) = schema.get("enum").filter(|choices| choices.is_sequence())
        && !choices
            .items()
            .any(|choice| as_sent(choice) == as_sent(value))
    {
        return Some(format!("it must be one of {}", as_sent(choices)));
    }
    if let (Some(pattern), Some(text)) = (
        schema.get("pattern").and_then(NodeRef::as_str),
        value.as_str(),
    ) {
        match krm_cel::cached_regex(pattern) {
            Ok(regex) if regex.is_match(text) => {}
            Ok(_) => return Some(format!("it must match {pattern}")),
            Err(error) => return Some(error.to_string()),
        }
    }
    let mut required = schema.get("required")?.items().filter_map(NodeRef::text);
    let has_default = |key: &str| schema.at(["properties", key, "default"]).is_some();
    let missing = required.find(|key| {
        value.is_mapping() && value.get(key).is_none_or(NodeRef::is_null) && !has_default(key)
    })?;
    Some(format!("{missing} is required"))
}

fn bound_fault(schema: NodeRef<'_>, value: NodeRef<'_>) -> Option<String> {
    let (measure, lower, upper) = match value.kind() {
        Kind::Int | Kind::Float => (value.as_f64()?, "minimum", "maximum"),
        Kind::String => (
            value.text()?.chars().count() as f64,
            "minLength",
            "maxLength",
        ),
        Kind::Sequence => (value.len() as f64, "minItems", "maxItems"),
        Kind::Mapping => (value.len() as f64, "minProperties", "maxProperties"),
        Kind::Null | Kind::Bool => return None,
    };
    let number = |keyword| schema.get(keyword).and_then(NodeRef::as_f64);
    let is_on = |keyword| schema.get(keyword).and_then(NodeRef::as_bool) == Some(true);
    let broken = match (number(lower), number(upper), number("multipleOf")) {
        (Some(least), ..) if measure < least || measure == least && is_on("exclusiveMinimum") => {
            lower
        }
        (_, Some(most), _) if measure > most || measure == most && is_on("exclusiveMaximum") => {
            upper
        }
        (.., Some(step)) if value.kind() == Kind::Int && (measure / step).fract() != 0.0 => {
            "multipleOf"
        }
        _ => return None,
    };
    Some(format!("it breaks `{broken}: {}`", number(broken)?))
}

fn combination_fault(schema: NodeRef<'_>, value: NodeRef<'_>) -> Option<String> {
    let fits = |schema| check(schema, value, &mut Path::new()).is_ok();
    let broken = ["allOf", "anyOf", "oneOf", "not"]
        .into_iter()
        .find(|&keyword| {
            let Some(schemas) = schema.get(keyword) else {
                return false;
            };
            let fitting = schemas.items().filter(|&schema| fits(schema)).count();
            match keyword {
                "allOf" => fitting < schemas.len(),
                "anyOf" => fitting == 0,
                "oneOf" => fitting != 1,
                _ => fits(schemas),
            }
        })?;
    Some(format!("it breaks `{broken}`"))
}
