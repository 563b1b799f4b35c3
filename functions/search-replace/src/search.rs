//! What to look for, and what to put there.

use globset::{GlobBuilder, GlobMatcher};
use krm_fields::scalars::Trail;
use krm_gocompat::{Captures, Regex};
use krm_sdk::yaml::NodeRef;
use krm_sdk::{Context, Error, KubeObject, Result};

use crate::pattern::PathPattern;

/// Each key of the config's `data`, with what it means.
const KEYS: [(&str, &str); 6] = [
    ("by-value", "Matches a scalar with exactly this text."),
    ("by-file-path", "Matches in the files that fit this glob."),
    (
        "by-value-regex",
        "Matches a scalar in which this RE2 expression is found.",
    ),
    (
        "by-path",
        "Matches by path. `*` is one step, and `**` any number.",
    ),
    ("put-value", "The whole new value."),
    ("put-comment", "The new line comment."),
];

pub(crate) struct Search<'a> {
    by_value: Option<&'a str>,
    by_regex: Option<Regex>,
    by_path: Option<PathPattern<'a>>,
    by_file: Option<GlobMatcher>,
    /// A key that would have narrowed an edit, if it had a value.
    pub(crate) empty_key: Option<&'static str>,
    pub(crate) put_value: Option<&'a str>,
    pub(crate) put_comment: Option<&'a str>,
}

/// The new value and the new comment of a match.
type Edits = (Option<String>, Option<String>);

impl<'a> Search<'a> {
    pub(crate) fn of(context: &'a Context) -> Result<Self> {
        let names = KEYS.map(|(name, _)| name);
        let mut given = [None; KEYS.len()];
        for (key, value) in context.config_data()? {
            let slot = names.iter().position(|known| *known == key);
            let slot = slot.ok_or_else(|| {
                Error::new(format!(
                    "invalid matcher \"{key}\", must be one of {names:?}"
                ))
            })?;
            let text = value.text().ok_or_else(|| {
                Error::new(format!(
                    "`{key}` must be text, but is {}; put it in quotes",
                    value.kind()
                ))
            })?;
            given[slot] = Some(if value.is_null() { "" } else { text });
        }
        let [by_value, by_file, by_regex, by_path, put_value, put_comment] =
            given.map(|text| text.filter(|text| !text.is_empty()));
        // An empty text is often a variable that was not set, and must not widen the edit.
        let is_empty = |key| {
            names
                .iter()
                .zip(given)
                .any(|(name, text)| (*name, text) == (key, Some("")))
        };
        let wants_empty =
            by_value.or(by_regex).is_none() && (is_empty("by-value") || is_empty("by-value-regex"));
        let empty_key = ["by-path", "by-file-path"]
            .into_iter()
            .find(|key| is_empty(key));
        if by_value.and(by_regex).is_some() {
            return Err(Error::new(
                r#"only one of ["by-value", "by-value-regex"] can be provided"#,
            ));
        }
        let glob = |glob| {
            GlobBuilder::new(glob)
                .literal_separator(true)
                .backslash_escape(true)
                .build()
        };
        Ok(Self {
            by_value: by_value.or(wants_empty.then_some("")),
            empty_key: empty_key.filter(|_| put_value.or(put_comment).is_some()),
            by_regex: by_regex.map(krm_gocompat::regex).transpose()?,
            by_path: by_path.map(PathPattern::new),
            by_file: by_file
                .map(glob)
                .transpose()?
                .map(|glob| glob.compile_matcher()),
            put_value,
            put_comment,
        })
    }

    pub(crate) fn admits_file(&self, item: &KubeObject) -> bool {
        self.by_file
            .as_ref()
            .is_none_or(|glob| glob.is_match(item.file().unwrap_or_default()))
    }

    fn goes_by_path_alone(&self) -> bool {
        self.by_value.is_none() && self.by_regex.is_none()
    }

    /// The steps of the field that is to be set even where it is absent.
    pub(crate) fn path_to_create(&self) -> Option<&[&'a str]> {
        let steps = &self
            .by_path
            .as_ref()
            .filter(|_| self.goes_by_path_alone() && self.put_value.is_some())?
            .0;
        steps
            .iter()
            .all(|step| !step.is_empty() && !step.contains(['*', '[']))
            .then_some(steps)
    }

    /// `None` if the value, a scalar or a list, is no match.
    pub(crate) fn edits_for(&self, trail: Trail<'_>, value: NodeRef<'_>) -> Result<Option<Edits>> {
        let is_on_path = || {
            self.by_path
                .as_ref()
                .map_or(!self.goes_by_path_alone(), |path| {
                    path.matches(&trail.to_string())
                })
        };
        let Some(text) = value.text() else {
            let takes_comment =
                self.goes_by_path_alone() && self.path_to_create().is_none() && !value.is_empty();
            return Ok(self
                .put_comment
                .filter(|_| takes_comment && is_on_path())
                .map(|comment| (None, Some(comment.to_owned()))));
        };
        let groups = self.by_regex.as_ref().map(|regex| regex.captures(text));
        if matches!(groups, Some(None))
            || self.by_value.is_some_and(|wanted| wanted != text)
            || trail.is_hosts()
            || !is_on_path()
        {
            return Ok(None);
        }
        let groups = groups.flatten();
        let fill = |template: &str| {
            groups.as_ref().map_or_else(
                || Ok(template.to_owned()),
                |groups| expand(template, groups),
            )
        };
        Ok(Some((
            self.put_value.map(fill).transpose()?,
            self.put_comment.map(fill).transpose()?,
        )))
    }
}

/// Replaces `${1}` and its like. Any other `${…}` is text, such as a setter's name.
fn expand(mut template: &str, groups: &Captures<'_>) -> Result<String> {
    let mut out = String::new();
    while let Some((before, after)) = template.split_once("${") {
        let is_number =
            |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        let Some((digits, rest)) = after
            .split_once('}')
            .filter(|(digits, _)| is_number(digits))
        else {
            (out, template) = (out + before + "${", after);
            continue;
        };
        let number = digits
            .parse()
            .ok()
            .filter(|number| (1..groups.len()).contains(number))
            .ok_or_else(|| {
                Error::new(format!(
                    "unable to resolve capture groups: the expression has no group {digits}"
                ))
            })?;
        (out, template) = (
            out + before + groups.get(number).map_or("", |group| group.as_str()),
            rest,
        );
    }
    Ok(out + template)
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_data(&KEYS);
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
