//! Keeping connection details and credentials out of messages.

use std::collections::BTreeMap;
use std::ops::Bound::{Included, Unbounded};
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hcl_lang::{Sources, Text, Value};

use crate::Request;

/// A shorter value would be found by chance.
const MIN_LENGTH: usize = 4;
/// A detail can be a word such as `name`, and hiding that in every key would garble a resource.
const MIN_LENGTH_IN_KEY: usize = 8;

/// Each way to write a secret, and whether the sources have that text.
type Forms = BTreeMap<Vec<u8>, OnceLock<bool>>;

/// Connection details and credentials, to keep out of a text. No message quotes a value, but a
/// program can make a name or a key of one.
pub struct Secrets<'a> {
    values: Vec<&'a [u8]>,
    /// Most runs have no message, and never need them.
    forms: OnceLock<Forms>,
    sources: &'a Sources,
}

impl<'a> Secrets<'a> {
    /// The secrets in a request, and more. What the sources spell out is no secret.
    pub fn of(
        request: &'a Request,
        more: impl IntoIterator<Item = &'a Vec<u8>>,
        sources: &'a Sources,
    ) -> Self {
        let observed = request
            .resources
            .values()
            .chain([&request.composite])
            .flat_map(|observed| observed.connection.values());
        let values = observed
            .chain(request.credentials.values().flat_map(BTreeMap::values))
            .chain(more)
            .map(Vec::as_slice)
            .filter(|value| value.len() >= MIN_LENGTH)
            .collect();
        Self {
            values,
            forms: OnceLock::new(),
            sources,
        }
    }

    /// A value with each replaced in its strings, plain or in base64. One of several lines is replaced line by line.
    pub fn scrub(&self, value: &Value) -> Value {
        match (value.as_str(), value.items(), value.entries()) {
            (Some(text), ..) => self.hide(text).into(),
            (_, Some(items), _) => Value::tuple(items.iter().map(|item| self.scrub(item))),
            (.., Some(entries)) => Value::object(
                entries
                    .iter()
                    .map(|(key, own)| (self.hide_from(key, MIN_LENGTH_IN_KEY), self.scrub(own))),
            ),
            _ => value.clone(),
        }
    }

    /// A text that a program has computed, as a message may show it. The fixed words of a message never pass through
    /// here: hiding one would garble the message, and give the secret away.
    pub fn hide(&self, text: &str) -> String {
        self.hide_from(text, MIN_LENGTH)
    }

    fn hide_from(&self, text: &str, least_length: usize) -> String {
        let (mut shown, mut end) = (String::new(), 0);
        for (at, _) in text.char_indices() {
            if at >= end
                && let Some(length) = self
                    .longest_at(&text.as_bytes()[at..])
                    .filter(|&length| length >= least_length)
            {
                shown.extend([&text[end..at], "<redacted>"]);
                end = at + length;
            }
        }
        shown + &text[end..]
    }

    /// The length of the longest secret that a text starts with.
    fn longest_at(&self, mut text: &[u8]) -> Option<usize> {
        let forms = self.forms.get_or_init(|| {
            self.values
                .iter()
                .flat_map(|value| forms_of(value))
                .collect()
        });
        while text.len() >= MIN_LENGTH {
            // Any form that the text starts with is a start of this one too.
            let (form, is_public) = forms
                .range::<[u8], _>((Unbounded, Included(text)))
                .next_back()?;
            let shared = form.iter().zip(text).take_while(|(a, b)| a == b).count();
            if shared == form.len()
                && !is_public.get_or_init(|| self.sources.contains(&String::from_utf8_lossy(form)))
            {
                return Some(shared);
            }
            text = &text[..shared.min(form.len() - 1)];
        }
        None
    }
}

fn forms_of(value: &[u8]) -> Forms {
    let plain = String::from_utf8_lossy(value);
    // A program sees it in normal form.
    let (normal, encoded) = (Text::from(&*plain), STANDARD.encode(value));
    let forms = plain
        .lines()
        .chain(normal.lines())
        .chain([encoded.as_str()]);
    forms
        .filter(|form| form.len() >= MIN_LENGTH)
        .map(|form| (form.into(), OnceLock::new()))
        .collect()
}
