//! `json.patch`: RFC 6902, which OPA extends to sets and to paths that are arrays.

use std::collections::{BTreeMap, BTreeSet};

use regorus::Value;

use crate::rego::repairs::{Builtin, as_text, elements};

pub(super) const BUILTINS: &[Builtin] = &[("json.patch", 2, |args| {
    args[1]
        .as_array()
        .ok()?
        .iter()
        .try_fold(args[0].clone(), |document, operation| {
            apply(&document, operation)
        })
})];

fn apply(document: &Value, operation: &Value) -> Option<Value> {
    let field = |name: &str| Some(&operation[name]).filter(|value| **value != Value::Undefined);
    let path = parse_path(field("path")?)?;
    match as_text(field("op")?)? {
        "add" => edit(document, &path, Some(field("value")?)),
        "remove" => edit(document, &path, None),
        "replace" if path.is_empty() => field("value").cloned(),
        "replace" => edit(&edit(document, &path, None)?, &path, Some(field("value")?)),
        "test" => (find(document, &path)? == field("value")?).then(|| document.clone()),
        name @ ("move" | "copy") => {
            let from = parse_path(field("from")?)?;
            let rest = if name == "move" {
                edit(document, &from, None)?
            } else {
                document.clone()
            };
            edit(&rest, &path, Some(find(document, &from)?))
        }
        _ => None,
    }
}

fn parse_path(path: &Value) -> Option<Vec<Value>> {
    match path {
        Value::Array(keys) => Some(keys.to_vec()),
        _ if as_text(path)?.is_empty() => Some(Vec::new()),
        _ => {
            let keys = as_text(path)?.trim_start_matches('/').split('/');
            Some(
                keys.map(|key| key.replace("~1", "/").replace("~0", "~").into())
                    .collect(),
            )
        }
    }
}

/// `-` is the place after the last item.
fn index(key: &Value, length: usize) -> Option<usize> {
    match as_text(key) {
        Some("-") => Some(length),
        Some(digits) if digits != "0" && digits.starts_with('0') => None,
        Some(digits) => digits.parse().ok(),
        None => key.as_i64().ok()?.try_into().ok(),
    }
}

fn find<'a>(document: &'a Value, path: &[Value]) -> Option<&'a Value> {
    path.iter().try_fold(document, |parent, key| match parent {
        Value::Array(items) => items.iter().nth(index(key, items.len())?),
        Value::Set(members) => members.iter_sorted().find(|member| *member == key),
        _ => Some(&parent[key]).filter(|child| **child != Value::Undefined),
    })
}

/// Adds `new` at the path, or without it removes what is there.
fn edit(parent: &Value, path: &[Value], new: Option<&Value>) -> Option<Value> {
    let Some((key, rest)) = path.split_first() else {
        return new.cloned();
    };
    let is_addition = rest.is_empty() && new.is_some();
    let old = if is_addition {
        None
    } else {
        Some(find(parent, &path[..1])?)
    };
    let child = match old {
        Some(old) if !rest.is_empty() => Some(edit(old, rest, new)?),
        _ => new.cloned(),
    };
    match parent {
        Value::Array(_) => {
            let mut items = elements(parent)?;
            let at = index(key, items.len()).filter(|at| *at <= items.len())?;
            items.splice(at..at + usize::from(!is_addition), child);
            Some(items.into())
        }
        Value::Set(_) if is_addition && new != Some(key) => None,
        Value::Set(members) => {
            let others = members
                .iter_sorted()
                .filter(|member| *member != key)
                .cloned();
            Some(others.chain(child).collect::<BTreeSet<_>>().into())
        }
        Value::Object(entries) => {
            let others = entries.iter_sorted().filter(|(name, _)| *name != key);
            let others = others.map(|(name, value)| (name.clone(), value.clone()));
            Some(
                others
                    .chain(child.map(|child| (key.clone(), child)))
                    .collect::<BTreeMap<_, _>>()
                    .into(),
            )
        }
        _ => None,
    }
}
