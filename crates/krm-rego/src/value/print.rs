//! Values as Rego writes them, for `sprintf`, `print` and template strings.

use super::{Value, bytes};
use crate::error::Result;
use crate::limits::check_string;

impl Value {
    /// A string as it is, and any other value as it is written in Rego.
    pub(crate) fn to_text(&self) -> Result<String> {
        let mut out = String::new();
        match self {
            Self::String(text) => out.push_str(text),
            _ => write(self, &mut out)?,
        }
        Ok(out)
    }
}

fn write(value: &Value, out: &mut String) -> Result<()> {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Number(number) => out.push_str(&number.to_string()),
        Value::String(text) => out.push_str(&bytes::quote(text)),
        Value::Set(members) if members.is_empty() => out.push_str("set()"),
        Value::Array(_) | Value::Set(_) | Value::Object(_) => {
            let is_array = matches!(value, Value::Array(_));
            out.push(if is_array { '[' } else { '{' });
            for (index, (key, item)) in value.entries().enumerate() {
                if index > 0 {
                    out.push_str(", ");
                }
                if value.as_object().is_some() {
                    write(&key, out)?;
                    out.push_str(": ");
                }
                write(item, out)?;
            }
            out.push(if is_array { ']' } else { '}' });
        }
    }
    check_string(out.len())
}
