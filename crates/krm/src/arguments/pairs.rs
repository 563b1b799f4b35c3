//! Arguments of the form `key=value`.

pub(super) type Pair = (String, String);

pub(super) fn key_and_value(text: &str) -> Result<Pair, &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as key=value")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// `NAME=VALUE`, or a bare name with the value that it has here. `None` if it has none.
pub(crate) fn variable(text: &str) -> Option<Pair> {
    key_and_value(text)
        .ok()
        .or_else(|| Some((text.to_owned(), std::env::var(text).ok()?)))
}
