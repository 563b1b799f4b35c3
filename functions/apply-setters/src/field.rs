//! Setting one marked field, and reporting it.

use std::collections::BTreeSet;

use krm_fields::audit;
use krm_fields::scalars::{self, Trail};
use krm_fields::types::FieldType;
use krm_gocompat::quote;
use krm_sdk::secrets::{is_sensitive, shown};
use krm_sdk::yaml::{EntryRef, Node, NodeRef, Path, Sequence, Style};
use krm_sdk::{Code, Error, KubeObject, Result, Results};
use krm_setters::{Pattern, Split, Values, list_of, text_of};

use crate::Setters;
use crate::pass::ShownValues;

/// A field whose mark refers to a given setter.
pub(crate) struct Field<'a> {
    pub(crate) item: &'a KubeObject,
    pub(crate) position: usize,
    pub(crate) resource_type: &'a FieldType,
    pub(crate) trail: Trail<'a>,
    pub(crate) pattern: &'a Pattern<'a>,
    pub(crate) setters: &'a Setters<'a>,
    /// It is there whenever the mark also has a setter that is not given.
    pub(crate) shown: Option<&'a ShownValues>,
}

/// A field that was set, to the value that it had or to another.
pub(crate) struct Change {
    /// The position of its item.
    pub(crate) item: usize,
    pub(crate) path: Path,
    /// The path as results name it.
    field: String,
    old: String,
    pub(crate) new: String,
    is_sensitive: bool,
    /// The setters that were not given, and whose part of the old value had to be guessed.
    guessed: Vec<String>,
    /// Why a cluster would refuse the new value.
    refusal: Option<&'static str>,
}

impl Field<'_> {
    pub(crate) fn set(&self, value: &mut Node) -> Result<Change> {
        let fail = |reason| Error::new(reason).at(self.item, self.trail.path());
        let old = as_text(value.view());
        let mut refusal = None;
        let (new, guessed) = if value.view().is_sequence() {
            (self.replace_list(value).map_err(fail)?, Vec::new())
        } else {
            let (new, guessed) = self.fill(&old).map_err(fail)?;
            refusal = scalars::set_text(value, self.trail, &new, self.resource_type);
            (new, guessed)
        };
        let field = self.trail.text();
        Ok(Change {
            item: self.position,
            path: self.trail.path().clone(),
            old,
            new,
            is_sensitive: self.is_sensitive(&field),
            field,
            guessed,
            refusal,
        })
    }

    fn is_sensitive(&self, field: &str) -> bool {
        is_sensitive(self.item, self.pattern.names().chain([field]))
    }

    /// Returns the new text, and the setters whose values were guessed.
    fn fill(&self, old: &str) -> Result<(String, Vec<String>), String> {
        for name in self.pattern.names() {
            let kind = self.setters.get(name).map(|value| value.kind());
            if let Some(kind) = kind.filter(|kind| !kind.is_scalar()) {
                return Err(format!(
                    "the setter `{name}` is {kind}, but this field is a scalar"
                ));
            }
        }
        let given = given_texts(self.pattern, self.setters);
        let missing: BTreeSet<_> = self
            .pattern
            .names()
            .filter(|name| !given.contains_key(name))
            .collect();
        let split = match self.shown {
            Some(shown) if !missing.is_empty() => {
                let shown = self
                    .pattern
                    .names()
                    .filter_map(|name| Some((name, shown.get(name)?)));
                self.pattern.split(old, &shown.collect(), &given)
            }
            _ => Split::default(),
        };
        let fill_with = |present: &Values<'_>| {
            self.pattern
                .fill(|name| given.get(name).or(present.get(name)).copied())
        };
        let new = fill_with(&split.values).map_err(|missing| {
            let references: Vec<_> = missing.iter().map(|name| format!("${{{name}}}")).collect();
            format!(
                "values for setters [{}] must be provided",
                references.join(" ")
            )
        })?;
        // Another split matters only if it would have given another text.
        let guessed = match &split.alternative {
            Some(other) if fill_with(other).as_ref() != Ok(&new) => missing
                .into_iter()
                .filter(|name| other.get(name) != split.values.get(name))
                .map(str::to_owned)
                .collect(),
            _ => Vec::new(),
        };
        Ok((new, guessed))
    }

    /// Returns the setter's text.
    fn replace_list(&self, list: &mut Node) -> Result<String, String> {
        let given = self
            .pattern
            .sole_name()
            .and_then(|name| self.setters.get(name));
        let &given = given.ok_or_else(|| {
            format!(
                "invalid setter pattern for array node: {}",
                quote(&self.pattern.to_string())
            )
        })?;
        let text = text_of(given).map_or_else(|| as_text(given), str::to_owned);
        let new = if text.trim().is_empty() {
            Some(Sequence::new().into())
        } else {
            list_of(given)
        };
        let mut new = new.ok_or_else(|| {
            format!(
                "input to array setter must be an array of values, but found {}",
                quote(&shown(&text, self.is_sensitive(&self.trail.text())))
            )
        })?;
        let has_comments = new.view().may_have_comment("#");
        quote_unreadable_elements(&mut new);
        let list_type = self.resource_type.at(self.trail.path().steps());
        list_type
            .quote_strings(&mut new)
            .map_err(|error| error.to_string())?;
        let is_right_already = list.view() == new.view() && !list.view().is_flow() && !has_comments;
        if is_right_already {
            // A bare `yes` is equal as data, and a cluster would still read a boolean.
            list_type
                .quote_strings(list)
                .map_err(|error| error.to_string())?;
        } else if let Some(sequence) = list.as_sequence_mut() {
            *sequence.entries_mut() = new.view().entries().map(EntryRef::to_entry).collect();
            sequence.set_flow(sequence.is_empty());
        }
        Ok(text)
    }
}

impl Change {
    pub(crate) fn may_break_links(&self) -> bool {
        self.old != self.new && audit::may_break_links(&self.path)
    }

    pub(crate) fn report(self, item: &KubeObject, results: &mut Results) {
        let new = shown(&self.new, self.is_sensitive);
        results
            .info(["set field value to ", &quote(&new)].concat())
            .about(item)
            .field(self.field)
            .current(shown(&self.old, self.is_sensitive))
            .proposed(new);
        if let Some(reason) = self.refusal {
            results
                .fault(
                    Code::BadValue,
                    format!("{reason}; change the setter's value"),
                )
                .at(item, &self.path);
        }
        if !self.guessed.is_empty() {
            let names = self.guessed.join("`, `");
            let message = format!(
                "the old value is ambiguous: it fits its mark in several ways, so the value of \
                 `{names}` was guessed; check the field, and add `{names}` to the setters"
            );
            results.warning(message).at(item, &self.path);
        }
    }
}

/// The given values of a mark's setters, where they are scalars.
pub(crate) fn given_texts<'a>(pattern: &Pattern<'a>, setters: &Setters<'a>) -> Values<'a> {
    let text = |name| Some((name, text_of(*setters.get(name)?)?));
    pattern.names().filter_map(text).collect()
}

/// The lines of a list setter are copied as they are, but not every reader takes a bare `=` or `<<`.
fn quote_unreadable_elements(list: &mut Node) {
    for element in list
        .as_sequence_mut()
        .into_iter()
        .flat_map(Sequence::iter_mut)
    {
        let old = element.clone();
        if let Some(text) = old.view().as_str()
            && Node::plain(text).view().style() != Some(Style::Plain)
        {
            element.set_string(text);
        }
    }
}

fn as_text(value: NodeRef<'_>) -> String {
    value
        .text()
        .map_or_else(|| format!("{value:?}"), str::to_owned)
}
