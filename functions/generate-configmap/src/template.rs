//! The part of Go's text/template that packages use: parameters, strings, comments and trimming.

use krm_gocompat::unquote_prefix;

use crate::configmap::Strings;

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

enum Action<'a> {
    Field(&'a str),
    Index(String),
    Text(String),
}

pub(crate) fn expand(
    mut rest: &str,
    params: &Strings,
    mut on_absent: impl FnMut(&str),
) -> Result<String, String> {
    let mut out = String::new();
    while let Some((text, inside)) = rest.split_once("{{") {
        let trimmed = inside
            .strip_prefix('-')
            .filter(|after| after.starts_with(SPACE));
        out += if trimmed.is_some() {
            text.trim_end_matches(SPACE)
        } else {
            text
        };
        let parsed = parse(trimmed.unwrap_or(inside))
            .and_then(|(action, after)| Some((action, close(after)?)));
        let (action, after) = parsed.ok_or_else(|| unsupported(inside))?;
        match action {
            Action::Field(name) if !params.contains_key(name) => {
                on_absent(name);
                out += "<no value>";
            }
            Action::Field(name) => out += &params[name],
            Action::Index(key) => out += params.get(&key).map_or("", String::as_str),
            Action::Text(text) => out += &text,
        }
        rest = after;
    }
    Ok(out + rest)
}

fn parse(inside: &str) -> Option<(Action<'_>, &str)> {
    let inside = inside.trim_start_matches(SPACE);
    if let Some(comment) = inside.strip_prefix("/*") {
        return Some((Action::Text(String::new()), comment.split_once("*/")?.1));
    }
    if let Some(field) = inside.strip_prefix('.') {
        let (name, after) = field.split_at(field.find(|c: char| !c.is_alphanumeric() && c != '_')?);
        return name
            .starts_with(|c: char| !c.is_ascii_digit())
            .then_some((Action::Field(name), after));
    }
    if let Some(arguments) = inside
        .strip_prefix("index")
        .filter(|after| after.starts_with(SPACE))
    {
        let (key, after) = unquote_prefix(
            arguments
                .trim_start_matches(SPACE)
                .strip_prefix('.')?
                .trim_start_matches(SPACE),
        )?;
        return Some((Action::Index(key), after));
    }
    unquote_prefix(inside).map(|(text, after)| (Action::Text(text), after))
}

/// The text after the closing braces.
fn close(after_action: &str) -> Option<&str> {
    let closing = after_action.trim_start_matches(SPACE);
    let trimming = closing
        .strip_prefix("-}}")
        .filter(|_| closing.len() < after_action.len());
    trimming
        .map(|rest| rest.trim_start_matches(SPACE))
        .or_else(|| closing.strip_prefix("}}"))
}

fn unsupported(inside: &str) -> String {
    match inside.split_once("}}") {
        Some((action, _)) => format!(
            "{{{{{action}}}}} is not supported; an action is a parameter (.name or index . \"name\"), a string or a comment"
        ),
        None => format!(
            "{{{{{} is not closed",
            inside.lines().next().unwrap_or_default()
        ),
    }
}
