//! `json.patch`: RFC 6902, which OPA extends to sets and to paths that are arrays.

use super::json::parse_path;
use super::{Args, Defined, Outcome, Table};
use crate::value::Value;

pub(super) const TABLE: Table = &[("json.patch", "any, array<object> -> any", patch)];

fn patch(args: &Args<'_>) -> Outcome {
    let mut document = args[0].clone();
    for operation in args.array(1)? {
        args.spend(document.weight())?;
        document = apply(&document, operation)?.within_limits()?;
    }
    Ok(document)
}

fn apply(document: &Value, operation: &Value) -> Outcome {
    let field = |name: &str| operation.field(name).defined();
    let path = parse_path(field("path")?)?;
    let patched = match field("op")?.as_str().defined()? {
        "add" => edit(document, &path, Some(field("value")?)),
        "remove" => edit(document, &path, None),
        "replace" if path.is_empty() => Some(field("value")?.clone()),
        "replace" => edit(
            &edit(document, &path, None).defined()?,
            &path,
            Some(field("value")?),
        ),
        "test" => (find(document, &path) == Some(field("value")?)).then(|| document.clone()),
        name @ ("move" | "copy") => {
            let from = parse_path(field("from")?)?;
            let rest = if name == "move" {
                edit(document, &from, None).defined()?
            } else {
                document.clone()
            };
            edit(&rest, &path, Some(find(document, &from).defined()?))
        }
        _ => None,
    };
    patched.defined()
}

/// `-` is the place after the last item.
fn index(key: &Value, length: usize) -> Option<usize> {
    match key.as_str() {
        Some("-") => Some(length),
        Some(digits) if digits != "0" && digits.starts_with('0') => None,
        Some(digits) => digits.parse().ok(),
        None => key.as_number()?.as_i64()?.try_into().ok(),
    }
}

fn find<'a>(document: &'a Value, path: &[Value]) -> Option<&'a Value> {
    path.iter().try_fold(document, |parent, key| match parent {
        Value::Array(items) => items.get(index(key, items.len())?),
        _ => parent.get(key),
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
        Value::Array(items) => {
            let mut items = items.to_vec();
            let at = index(key, items.len()).filter(|at| *at <= items.len())?;
            items.splice(at..at + usize::from(!is_addition), child);
            Some(Value::array(items))
        }
        Value::Set(_) if is_addition && new != Some(key) => None,
        Value::Set(members) => Some(Value::set(
            members
                .iter()
                .filter(|member| *member != key)
                .cloned()
                .chain(child),
        )),
        Value::Object(entries) => {
            let others = entries.iter().filter(|(name, _)| name != key).cloned();
            Some(Value::object(
                others.chain(child.map(|child| (key.clone(), child))),
            ))
        }
        _ => None,
    }
}
