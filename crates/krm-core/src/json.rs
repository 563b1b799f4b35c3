//! JSON as Go writes it, for text that is hashed or must equal a Go function's.

use krm_gocompat::json_string;
use krm_yaml::{Error, Kind, NodeRef, Result};

/// A value with its keys sorted and no white space. A number keeps its spelling, if JSON allows that.
pub fn compact(value: NodeRef<'_>) -> Result<String> {
    let mut out = String::new();
    write(value, None, &mut out).map(|()| out)
}

/// As [`compact`], with an entry on each line and two spaces for each level.
pub fn indented(value: NodeRef<'_>) -> Result<String> {
    let mut out = String::new();
    write(value, Some(0), &mut out).map(|()| out)
}

fn write(value: NodeRef<'_>, level: Option<usize>, out: &mut String) -> Result<()> {
    let (brackets, mut entries): (_, Vec<_>) = match value.text() {
        Some(text) => return scalar(value, text).map(|text| out.push_str(&text)),
        None if value.is_sequence() => {
            (['[', ']'], value.items().map(|item| (None, item)).collect())
        }
        None => {
            let keyed = value.pairs().map(|(key, value)| match key.text() {
                None => Err(key.mismatch("a key that JSON can hold")),
                key => Ok((key, value)),
            });
            (['{', '}'], keyed.collect::<Result<_>>()?)
        }
    };
    entries.sort_by_key(|&(key, _)| key);
    let break_line = |level: Option<usize>, out: &mut String| {
        out.extend(level.map(|level| format!("\n{}", "  ".repeat(level))));
    };
    out.push(brackets[0]);
    for (position, &(key, value)) in entries.iter().enumerate() {
        out.extend((position > 0).then_some(','));
        break_line(level.map(|level| level + 1), out);
        out.extend(key.map(|key| json_string(key) + if level.is_some() { ": " } else { ":" }));
        write(value, level.map(|level| level + 1), out)?;
    }
    break_line(level.filter(|_| !entries.is_empty()), out);
    out.push(brackets[1]);
    Ok(())
}

fn scalar(value: NodeRef<'_>, text: &str) -> Result<String> {
    Ok(match (value.kind(), value.as_i128(), value.as_f64()) {
        (Kind::Null, ..) => "null".to_owned(),
        (Kind::Bool, ..) => text.to_lowercase(),
        (Kind::String, ..) => json_string(text),
        _ if serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() => text.to_owned(),
        (_, Some(integer), _) => integer.to_string(),
        (_, _, Some(float)) if float.is_finite() => float.to_string(),
        _ => return Err(Error::new(format!("JSON cannot hold the number {text}"))),
    })
}
