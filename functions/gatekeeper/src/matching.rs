//! A constraint's `spec.match`: which items it applies to.

use krm_admission::{Placement, Resource};
use krm_fields::links::LabelSelector;
use krm_fields::typos::rule_is_meant_for;
use krm_sdk::yaml::Path;
use krm_sdk::{Code, Error, KubeObject, Result, Results};
use serde::Deserialize;

pub(crate) enum Match<'a> {
    Yes,
    No,
    /// Not as far as the items tell, but it may in a cluster.
    Perhaps(Doubt<'a>),
}

/// What the items do not tell.
#[derive(Clone, Copy)]
pub(crate) enum Doubt<'a> {
    /// The labels of this Namespace.
    LabelsOf(&'a str),
    /// Whether this kind is namespaced.
    ScopeOf(&'a str),
}

/// Whether a resource reaches a cluster, or is only what an ExpansionTemplate foresees.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Original,
    Generated,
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
    pub(crate) fn read(constraint: &KubeObject, results: &mut Results) -> Result<Self> {
        let at = |key| Path::from(["spec", "match", key]);
        let written: Written = constraint.get(["spec", "match"])?.unwrap_or_default();
        if !matches!(
            written.source.as_deref(),
            None | Some("" | "All" | "Original" | "Generated")
        ) {
            return Err(Error::new("the source must be All, Original or Generated")
                .at(constraint, at("source")));
        }
        for (key, patterns) in [
            ("name", written.name.as_slice()),
            (
                "namespaces",
                written.namespaces.as_deref().unwrap_or_default(),
            ),
            (
                "excludedNamespaces",
                written.excluded_namespaces.as_deref().unwrap_or_default(),
            ),
        ] {
            for pattern in patterns.iter().filter(|pattern| has_inner_star(pattern)) {
                let message = format!(
                    "Gatekeeper refuses the pattern `{pattern}` in {key}; a `*` may stand only at \
                     either end"
                );
                results
                    .fault(Code::RefusedPolicy, message)
                    .at(constraint, at(key));
            }
        }
        if !matches!(
            written.scope.as_deref(),
            None | Some("" | "*" | "Cluster" | "Namespaced")
        ) {
            let message = "Gatekeeper refuses this scope; write Cluster, Namespaced or *";
            results
                .fault(Code::RefusedPolicy, message)
                .at(constraint, at("scope"));
        }
        for key in ["labelSelector", "namespaceSelector"] {
            krm_cel::report_invalid_labels(constraint, &at(key), results);
        }
        Ok(Self {
            written,
            labels: LabelSelector::read(constraint, &at("labelSelector"))?,
            namespace_labels: LabelSelector::read(constraint, &at("namespaceSelector"))?,
        })
    }

    pub(crate) fn test<'r>(&self, resource: &Resource<'r>, source: Source) -> Match<'r> {
        // The labels come last, since reading them converts the resource.
        let fits = self.fits_kind(resource.group, resource.kind)
            && self.fits_source(source)
            && self.fits_scope(resource.placement)
            && self.fits_name(&resource.name)
            && match resource.placement {
                Placement::Namespace(name) => self.fits_namespace(name),
                _ if resource.is_namespace() => self.fits_namespace(&resource.name),
                _ => true,
            }
            && self.labels.matches(|key| resource.label(key))
            && (!resource.is_namespace()
                || self.namespace_labels.matches(|key| resource.label(key)));
        match resource.placement {
            _ if !fits => Match::No,
            Placement::Namespace(name) => self.test_namespace_labels(resource, name),
            Placement::AnyNamespace | Placement::Cluster | Placement::Unknown => Match::Yes,
        }
    }

    fn test_namespace_labels<'r>(&self, resource: &Resource<'r>, name: &'r str) -> Match<'r> {
        match resource
            .cluster
            .selects_namespace(&self.namespace_labels, name)
        {
            Some(true) => Match::Yes,
            Some(false) => Match::No,
            None => Match::Perhaps(Doubt::LabelsOf(name)),
        }
    }

    /// Whether `kinds` seems to be meant for the item, but does not match it.
    pub(crate) fn nearly_fits_kind(&self, item: &KubeObject) -> bool {
        let is_meant = |entry: &Kinds| {
            rule_is_meant_for(item, &texts(&entry.api_groups), &texts(&entry.kinds))
        };
        !self.fits_kind(item.group(), item.kind())
            && self.written.kinds.iter().flatten().any(is_meant)
    }

    fn fits_kind(&self, group: &str, kind: &str) -> bool {
        let is_listed = |list: &Option<Vec<Option<String>>>, name: &str| {
            any_or_empty(list, |entry| {
                [name, "*"].contains(&entry.as_deref().unwrap_or_default())
            })
        };
        any_or_empty(&self.written.kinds, |entry| {
            is_listed(&entry.api_groups, group) && is_listed(&entry.kinds, kind)
        })
    }

    fn fits_source(&self, source: Source) -> bool {
        !matches!(
            (self.written.source.as_deref(), source),
            (Some("Generated"), Source::Original) | (Some("Original"), Source::Generated)
        )
    }

    fn fits_scope(&self, placement: Placement<'_>) -> bool {
        match self.written.scope.as_deref() {
            Some("Namespaced") => placement.namespace().is_some(),
            Some("Cluster") => placement.namespace().is_none(),
            _ => true,
        }
    }

    fn fits_name(&self, name: &str) -> bool {
        let pattern = self.written.name.as_deref().unwrap_or_default();
        pattern.is_empty() || fits(pattern, name)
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

fn has_inner_star(pattern: &str) -> bool {
    let rest = pattern.strip_prefix('*').unwrap_or(pattern);
    rest.strip_suffix('*').unwrap_or(rest).contains('*')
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
