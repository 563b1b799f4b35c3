//! URLs as Go reads them. A parser for browsers would not do: it lowers the case of hosts, drops
//! default ports and refuses a bare path.

use std::collections::HashMap;

use cel::common::types::{CelMap, CelMapKey};
use cel::common::value::CowVal;

use super::arguments::{Result, Returned, as_text, fault, flag, list_of_texts, text, wrong_type};
use super::{Definition, Special, function, method};

pub(super) const FUNCTIONS: &[Definition] = &[
    function("url", 1, |args| {
        let url = Url::parse(as_text(&args[0])?);
        Special::Url(url.ok_or_else(|| fault("the text is not an absolute URL or path"))?)
            .returned()
    }),
    function("isURL", 1, |args| {
        flag(Url::parse(as_text(&args[0])?).is_some())
    }),
    method("getScheme", 0, |args| text(&as_url(&args[0])?.scheme)),
    method("getHost", 0, |args| text(&as_url(&args[0])?.host)),
    method("getHostname", 0, |args| {
        text(as_url(&args[0])?.name_and_port().0)
    }),
    method("getPort", 0, |args| {
        text(as_url(&args[0])?.name_and_port().1)
    }),
    method("getEscapedPath", 0, |args| {
        text(escape(&as_url(&args[0])?.path))
    }),
    method("getQuery", 0, |args| query(&as_url(&args[0])?.query)),
];

/// Captures the scheme, the host with its port, the path and the query.
const SHAPE: &str = concat!(
    r"^(?:([a-zA-Z][a-zA-Z0-9+.-]*):",
    r"(?://(?:[^/?# ]*@)?((?:\[[^\]/]*\]|[^/?#: \[\\^`{|}]*)(?::[0-9]*)?))?)?",
    r"(/[^?#]*)?(?:\?([^#]*))?(?:#.*)?$"
);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Url {
    scheme: String,
    host: String,
    path: String,
    query: String,
}

impl Url {
    pub(super) fn parse(text: &str) -> Option<Self> {
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }
        // In `mailto:someone` all that follows the scheme is opaque.
        let text = match text.split_once(':') {
            Some((scheme, rest)) if !text.starts_with('/') && !rest.starts_with('/') => {
                &text[..=scheme.len()]
            }
            _ => text,
        };
        let captures = crate::cached_regex(SHAPE).ok()?.captures(text)?;
        let part = |index| captures.get(index).map_or("", |part| part.as_str());
        let url = Self {
            scheme: part(1).to_lowercase(),
            host: part(2).to_owned(),
            path: part(3).to_owned(),
            query: part(4).to_owned(),
        };
        unescape(&url.path)?;
        let is_absolute = !url.scheme.is_empty() || !url.path.is_empty();
        let has_bad_host =
            url.host.is_empty() && !url.scheme.is_empty() && url.path.starts_with("//");
        (is_absolute && !has_bad_host).then_some(url)
    }

    fn name_and_port(&self) -> (&str, &str) {
        let (name, port) = match self.host.rsplit_once(':') {
            Some(split) if !self.host.ends_with(']') => split,
            _ => (self.host.as_str(), ""),
        };
        (name.trim_matches(['[', ']']), port)
    }
}

fn as_url<'a>(value: &'a CowVal<'_, '_>) -> Result<&'a Url> {
    match Special::of(value) {
        Some(Special::Url(url)) => Ok(url),
        _ => Err(wrong_type(value.as_ref(), "a URL")),
    }
}

fn escape(path: &str) -> String {
    let mut escaped = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.~!$&'()*+,;=:@[]/%".contains(&byte) {
            escaped.push(char::from(byte));
        } else {
            escaped.push_str(&format!("%{byte:02X}"));
        }
    }
    escaped
}

fn unescape(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// A map from each key to its values. Go leaves out a pair that it cannot read.
fn query<'b, 'v>(query: &str) -> Returned<'b, 'v> {
    let mut values: HashMap<String, Vec<String>> = HashMap::new();
    let query = query.replace('+', " ");
    let is_readable = |pair: &&str| !pair.is_empty() && !pair.contains(';');
    for pair in query.split('&').filter(is_readable) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        if let (Some(key), Some(value)) = (unescape(key), unescape(value)) {
            values.entry(key).or_default().push(value);
        }
    }
    let entries = values
        .into_iter()
        .map(|(key, values)| (CelMapKey::from(key), list_of_texts(values)));
    Ok(CowVal::owned(CelMap::from(
        entries.collect::<HashMap<_, _>>(),
    )))
}
