//! Which resources are missing from an outcome because a block is deferred.

use std::collections::{HashMap, HashSet};

use hcl_lang::{Span, Value};

use crate::request::BASE_NAME;
use crate::schema::Node;
use crate::{Deferral, Dropped, Outcome, Program, Request, Secrets};

/// The resources and collections that some deferrals hold back, alone or with their group.
#[derive(Clone, Debug, Default)]
pub struct Withheld {
    /// By name, each with the expression that is incomplete.
    resources: HashMap<String, Span>,
    collections: HashMap<String, Span>,
}

impl Withheld {
    /// Whether no resource and no collection is held back.
    pub fn is_empty(&self) -> bool {
        self.resources.is_empty() && self.collections.is_empty()
    }

    /// The incomplete expression that keeps a resource of this name out, if there is one.
    /// `earlier` is the resource as it was last desired or observed, which names its collection.
    pub fn cause(&self, name: &str, earlier: &Value) -> Option<Span> {
        let base = earlier.text_at(&["metadata", "annotations", BASE_NAME]);
        let of_collection = base.and_then(|base| self.collections.get(base));
        self.resources.get(name).or(of_collection).copied()
    }

    fn add(&mut self, kind: &str, name: &str, cause: Span) {
        let names = match kind {
            "resource" => &mut self.resources,
            "resources" => &mut self.collections,
            _ => return,
        };
        names.entry(name.to_owned()).or_insert(cause);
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

    /// The observed resources that a deferral leaves out. An incomplete body would have tripped
    /// the fail-safe, so each of these deferrals is that of a condition.
    pub(crate) fn dropped(
        &self,
        outcome: &Outcome,
        request: &Request,
        secrets: &Secrets<'_>,
    ) -> Vec<Dropped> {
        let withheld = self.withheld(&outcome.deferred);
        let missing = request
            .resources
            .iter()
            .filter(|(name, _)| !outcome.resources.contains_key(name.as_str()));
        let dropped = missing.filter_map(|(name, observed)| {
            let condition = withheld.cause(name, &observed.resource)?;
            let message = format!(
                "existing resource {} will be deleted, because the condition at {} is incomplete",
                secrets.hide(name),
                self.sources.range(condition)
            );
            Some(Dropped {
                name: name.clone(),
                condition,
                message,
            })
        });
        dropped.collect()
    }
}
