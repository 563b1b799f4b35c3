//! In `regorus`, `to_number` reads a string as JSON, so it is undefined for `.5`, `+1` and `0755`,
//! and a violation about such a value vanishes. OPA reads them as Go does.

use regorus::Value;

use super::Builtin;

pub(super) const BUILTINS: &[Builtin] = &[("to_number", 1, |args| match &args[0] {
    Value::Null => Some(0_i64.into()),
    Value::Bool(flag) => Some(i64::from(*flag).into()),
    Value::Number(_) => Some(args[0].clone()),
    Value::String(text) => parse(text),
    _ => None,
})];

fn parse(text: &str) -> Option<Value> {
    if let Ok(integer) = text.parse::<i128>() {
        return Some(integer.into());
    }
    let float: f64 = text.parse().ok()?;
    float.is_finite().then(|| float.into())
}
