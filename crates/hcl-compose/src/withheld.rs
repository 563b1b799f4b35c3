//! Which resources are missing from an outcome because a block is deferred.

use std::collections::{HashMap, HashSet};

use hcl_lang::{Span, Value};

use crate::blocks::BAD_SECRET;
use crate::request::BASE_NAME;
use crate::schema::Node;
use crate::{Deferral, Outcome, Program};

/// The resources, collections and requirements that some deferrals hold back, alone or with their group.
#[derive(Clone, Debug, Default)]
pub struct Withheld {
    /// By name, each with the expression that is incomplete.
    resources: HashMap<String, Span>,
    collections: HashMap<String, Span>,
    has_requirement: bool,
    /// Every expression that holds one of them back.
    causes: HashSet<Span>,
}

impl Withheld {
    /// Whether a requirement is held back.
    pub fn has_requirement(&self) -> bool {
        self.has_requirement
    }

    /// Whether this deferral holds anything back. That of a status, for one, does not.
    pub fn is_caused_by(&self, deferral: &Deferral) -> bool {
        self.causes.contains(&deferral.span)
    }

    /// The incomplete expression that keeps a resource of this name out, if there is one.
    /// `earlier` is the resource as it was last desired or observed, which names its collection.
    pub fn cause(&self, name: &str, earlier: &Value) -> Option<Span> {
        let base = earlier.text_at(&["metadata", "annotations", BASE_NAME]);
        let of_collection = base.and_then(|base| self.collections.get(base));
        self.resources.get(name).or(of_collection).copied()
    }

    fn add(&mut self, kind: &str, name: &str, cause: Span) {
        match kind {
            "resource" => _ = self.resources.entry(name.to_owned()).or_insert(cause),
            "resources" => _ = self.collections.entry(name.to_owned()).or_insert(cause),
            "requirement" => self.has_requirement = true,
            _ => return,
        }
        self.causes.insert(cause);
    }

    /// Adds the blocks below `node` that lie in a group whose condition is one of `conditions`.
    fn add_groups(&mut self, node: &Node, conditions: &HashSet<Span>, outer: Option<Span>) {
        let own = node.attributes.get("condition").map(|own| own.value.span);
        let cause = outer.or(own.filter(|span| conditions.contains(span)));
        for child in &node.children {
            if &*child.kind == "group" {
                self.add_groups(child, conditions, cause);
            } else if let Some(cause) = cause {
                self.add(&child.kind, &child.label, cause);
            }
        }
    }
}

impl Program {
    /// What these deferrals of one of its outcomes hold back.
    pub fn withheld(&self, deferred: &[Deferral]) -> Withheld {
        let (mut withheld, mut conditions) = (Withheld::default(), HashSet::new());
        for deferral in deferred {
            if deferral.kind == "group" {
                conditions.insert(deferral.span);
            } else {
                withheld.add(deferral.kind, &deferral.name, deferral.span);
            }
        }
        if !conditions.is_empty() {
            withheld.add_groups(&self.top, &conditions, None);
        }
        withheld
    }

    /// Whether one of its outcomes lacks a resource, or connection details that it has refused.
    /// Crossplane would call the composite ready all the same, once the rest is ready.
    pub fn is_unfinished(&self, outcome: &Outcome) -> bool {
        let withheld = self.withheld(&outcome.deferred);
        !withheld.resources.is_empty()
            || !withheld.collections.is_empty()
            || outcome.deferred.iter().any(|own| own.reason == BAD_SECRET)
    }
}
