//! A constraint's `spec.match`: which items it applies to.

use krm_fields::links::LabelSelector;
use krm_fields::typos::rule_is_meant_for;
use krm_sdk::yaml::Path;
use krm_sdk::{Error, KubeObject, Result};
use serde::Deserialize;

use crate::review::{Review, namespace_of};

pub(crate) enum Match<'a> {
    Yes,
    No,
    /// All else fits, but the labels of this namespace are unknown.
    NeedsNamespace(&'a str),
}

pub(crate) struct Rules {
    written: Written,
    labels: LabelSelector,
    namespace_labels: LabelSelector,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    kinds: Option<Vec<Kinds>>,
    scope: Option<String>,
    name: Option<String>,
    namespaces: Option<Vec<String>>,
    excluded_namespaces: Option<Vec<String>>,
    source: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Kinds {
    api_groups: Option<Vec<Option<String>>>,
    kinds: Option<Vec<Option<String>>>,
}

impl Rules {
    pub(crate) fn read(constraint: &KubeObject) -> Result<Self> {
        let at = |key| Path::from(["spec", "match", key]);
        let written: Written = constraint.get(["spec", "match"])?.unwrap_or_default();
        if !matches!(
            written.source.as_deref(),
            None | Some("" | "All" | "Original" | "Generated")
        ) {
            return Err(Error::new("the source must be All, Original or Generated")
                .at(constraint, at("source")));
        }
        Ok(Self {
            written,
            labels: LabelSelector::read(constraint, &at("labelSelector"))?,
            namespace_labels: LabelSelector::read(constraint, &at("namespaceSelector"))?,
        })
    }

    pub(crate) fn test<'r>(&self, review: &Review<'r>) -> Match<'r> {
        let item = review.item;
        let is_namespace = item.is("", "Namespace");
        let namespace = if is_namespace {
            Some(item.name())
        } else {
            namespace_of(item)
        };
        let fits = self.written.source.as_deref() != Some("Generated")
            && self.fits_kind(item)
            && self.fits_scope(!is_namespace && namespace.is_some())
            && self.fits_name(item)
            && namespace.is_none_or(|namespace| self.fits_namespace(namespace))
            && self.labels.matches_labels(item);
        if !fits {
            return Match::No;
        }
        let labelled = match (namespace, review.namespace) {
            _ if self.namespace_labels.is_empty() => return Match::Yes,
            _ if is_namespace => item,
            (None, _) => return Match::Yes,
            (Some(name), None) => return Match::NeedsNamespace(name),
            (Some(_), Some(namespace)) => namespace.object,
        };
        if self.namespace_labels.matches_labels(labelled) {
            Match::Yes
        } else {
            Match::No
        }
    }

    /// Whether `kinds` seems to be meant for the item, but does not match it.
    pub(crate) fn nearly_fits_kind(&self, item: &KubeObject) -> bool {
        let is_meant = |entry: &Kinds| {
            rule_is_meant_for(item, &texts(&entry.api_groups), &texts(&entry.kinds))
        };
        !self.fits_kind(item) && self.written.kinds.iter().flatten().any(is_meant)
    }

    fn fits_kind(&self, item: &KubeObject) -> bool {
        let is_listed = |list: &Option<Vec<Option<String>>>, name: &str| {
            any_or_empty(list, |entry| {
                [name, "*"].contains(&entry.as_deref().unwrap_or_default())
            })
        };
        any_or_empty(&self.written.kinds, |entry| {
            is_listed(&entry.api_groups, item.group()) && is_listed(&entry.kinds, item.kind())
        })
    }

    fn fits_scope(&self, has_namespace: bool) -> bool {
        match self.written.scope.as_deref() {
            Some("Namespaced") => has_namespace,
            Some("Cluster") => !has_namespace,
            _ => true,
        }
    }

    fn fits_name(&self, item: &KubeObject) -> bool {
        let pattern = self.written.name.as_deref().unwrap_or_default();
        let prefix = item.generate_name().filter(|_| pattern.ends_with('*'));
        pattern.is_empty()
            || fits(pattern, item.name())
            || prefix.is_some_and(|prefix| fits(pattern, prefix))
    }

    fn fits_namespace(&self, namespace: &str) -> bool {
        let mut excluded = self.written.excluded_namespaces.iter().flatten();
        any_or_empty(&self.written.namespaces, |pattern| fits(pattern, namespace))
            && !excluded.any(|pattern| fits(pattern, namespace))
    }
}

fn texts(list: &Option<Vec<Option<String>>>) -> Vec<&str> {
    let entries = list.iter().flatten();
    entries
        .map(|entry| entry.as_deref().unwrap_or_default())
        .collect()
}

/// An absent or empty list takes everything.
fn any_or_empty<T>(list: &Option<Vec<T>>, test: impl Fn(&T) -> bool) -> bool {
    let list = list.as_deref().unwrap_or_default();
    list.is_empty() || list.iter().any(test)
}

/// A pattern may have a `*` at either end, or at both.
fn fits(pattern: &str, text: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(rest), Some(_)) => text.contains(rest.strip_suffix('*').unwrap_or(rest)),
        (Some(ending), None) => text.ends_with(ending),
        (None, Some(start)) => text.starts_with(start),
        (None, None) => text == pattern,
    }
}
