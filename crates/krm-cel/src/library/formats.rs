//! The named formats of strings, as in `format.dns1123Label().validate(name)`.

use cel::common::value::Val;

use super::arguments::{Returned, as_text, list_of_texts, optional, wrong_type};
use super::url::Url;
use super::{Definition, Special, function, method};

pub(super) const FUNCTIONS: &[Definition] = &[
    function("format.byte", 0, |_| named("byte")),
    function("format.date", 0, |_| named("date")),
    function("format.datetime", 0, |_| named("datetime")),
    function("format.dns1035Label", 0, |_| named("dns1035Label")),
    function("format.dns1035LabelPrefix", 0, |_| {
        named("dns1035LabelPrefix")
    }),
    function("format.dns1123Label", 0, |_| named("dns1123Label")),
    function("format.dns1123LabelPrefix", 0, |_| {
        named("dns1123LabelPrefix")
    }),
    function("format.dns1123Subdomain", 0, |_| named("dns1123Subdomain")),
    function("format.dns1123SubdomainPrefix", 0, |_| {
        named("dns1123SubdomainPrefix")
    }),
    function("format.labelValue", 0, |_| named("labelValue")),
    function("format.qualifiedName", 0, |_| named("qualifiedName")),
    function("format.uri", 0, |_| named("uri")),
    function("format.uuid", 0, |_| named("uuid")),
    function("format.named", 1, |args| {
        let name = as_text(&args[0])?;
        let format = fits(name, "").map(|_| Special::Format(name.to_owned()));
        optional(format.map(|format| Box::new(format) as Box<dyn Val>))
    }),
    method("validate", 1, |args| {
        let Some(Special::Format(name)) = Special::of(&args[0]) else {
            return Err(wrong_type(args[0].as_ref(), "a format"));
        };
        let is_valid = fits(name, as_text(&args[1])?) == Some(true);
        optional((!is_valid).then(|| list_of_texts([format!("the text is not a valid {name}")])))
    }),
];

const LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const NAME: &str = "[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?";
const BASE64: &str = "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{4})";
const TIME: &str = r"(?i)([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(z|[+-]\d\d:\d\d)";
const UUID: &str = "(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}";

fn named<'b, 'v>(name: &str) -> Returned<'b, 'v> {
    Special::Format(name.to_owned()).returned()
}

/// `None` if there is no such format.
pub(crate) fn fits(format: &str, text: &str) -> Option<bool> {
    Some(match format {
        "dns1123Label" => text.len() <= 63 && matches(LABEL, text),
        "dns1035Label" => fits("dns1123Label", text)? && text.starts_with(char::is_alphabetic),
        "dns1123Subdomain" => text.len() <= 253 && text.split('.').all(|part| matches(LABEL, part)),
        // A prefix may end in a dash, since more will follow.
        "dns1123LabelPrefix" | "dns1035LabelPrefix" | "dns1123SubdomainPrefix" => {
            let completed = text
                .strip_suffix('-')
                .filter(|rest| !rest.is_empty())
                .map(|rest| format!("{rest}a"));
            fits(
                format.strip_suffix("Prefix")?,
                completed.as_deref().unwrap_or(text),
            )?
        }
        "labelValue" => text.is_empty() || is_name(text),
        "qualifiedName" => match text.split_once('/') {
            Some((prefix, name)) => fits("dns1123Subdomain", prefix)? && is_name(name),
            None => is_name(text),
        },
        "uri" => Url::parse(text).is_some(),
        "uuid" => matches(UUID, text),
        "byte" => matches(BASE64, text),
        "date" => is_date(text),
        "datetime" => {
            let parts = text.split_once(['T', 't']);
            parts.is_some_and(|(date, time)| is_date(date) && matches(TIME, time))
        }
        _ => return None,
    })
}

fn matches(pattern: &str, text: &str) -> bool {
    crate::cached_regex(&format!("^(?:{pattern})$")).is_ok_and(|regex| regex.is_match(text))
}

fn is_name(text: &str) -> bool {
    text.len() <= 63 && matches(NAME, text)
}

fn is_date(text: &str) -> bool {
    matches(r"\d{4}-\d\d-\d\d", text) && text.parse::<chrono::NaiveDate>().is_ok()
}
