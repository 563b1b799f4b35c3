//! Values as JSON has them, and merging them.

use hcl_lang::Value;

use crate::Secrets;

/// Whether every number in it is a finite double.
pub(crate) fn fits_json(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.to_f64().is_finite(),
        _ => value.children().all(fits_json),
    }
}

fn is_same_json(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.to_f64() == b.to_f64(),
        _ if let Some((a, b)) = a.items().zip(b.items()) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same_json(a, b))
        }
        _ if let Some((a, b)) = a.entries().zip(b.entries()) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| is_same_json(a, b))
        }
        _ => a.equals(b) == Some(true),
    }
}

/// Merges objects key by key, where all else must be equal. An error names the key.
pub(crate) fn unify(values: &[&Value], path: &str, secrets: &Secrets<'_>) -> Result<Value, String> {
    let shape = |value: &Value| {
        (
            value.items().is_some(),
            value.entries().is_some(),
            (value.depth() == 0).then(|| std::mem::discriminant(value)),
        )
    };
    let Some((&first, others)) = values.split_first() else {
        return Ok(Value::object::<&str>([]));
    };
    if others.iter().any(|other| shape(other) != shape(first)) {
        return Err(format!("type mismatch for key {}", secrets.hide(path)));
    } else if first.entries().is_none() || others.is_empty() {
        let agree = others.iter().all(|other| is_same_json(first, other));
        return if agree {
            Ok(first.clone())
        } else {
            Err(format!("values for key {} not equal", secrets.hide(path)))
        };
    }
    let mut by_key = std::collections::BTreeMap::<_, Vec<&Value>>::new();
    for (key, value) in values.iter().filter_map(|value| value.entries()).flatten() {
        by_key.entry(key).or_default().push(value);
    }
    let dot = if path.is_empty() { "" } else { "." };
    let mut merged = Vec::new();
    for (key, values) in by_key {
        let value = unify(&values, &format!("{path}{dot}{key}"), secrets)?;
        merged.push((key.clone(), value));
    }
    Ok(Value::object(merged))
}

/// Merges objects key by key, where for all else `over` wins.
pub fn overlay(under: &Value, over: &Value) -> Value {
    let Some((own, others)) = under.entries().zip(over.entries()) else {
        return over.clone();
    };
    let mut merged = own.clone();
    for (key, value) in others {
        let old = own.get(key).unwrap_or(&Value::NULL);
        merged.insert(key.clone(), overlay(old, value));
    }
    Value::object(merged)
}

/// An object that has a value at a path, and nothing else.
pub(crate) fn nested(path: &[&str], value: Value) -> Value {
    path.iter()
        .rfold(value, |inner, key| Value::object([(*key, inner)]))
}
