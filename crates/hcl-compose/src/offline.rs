//! What a host needs that has no cluster: answering requirements, and knowing what a deferral holds back.

use std::collections::BTreeMap;

use hcl_lang::Value;

use crate::request::BASE_NAME;
use crate::schema::Node;
use crate::{Deferral, Fatal, Outcome, Program, Request};

/// As many calls as Crossplane makes.
const MAX_ROUNDS: usize = 6;

impl Program {
    /// Evaluates it as Crossplane does: again with the `candidates` that its requirements select, and with the context
    /// that it gave, until the requirements stay the same.
    pub fn settle(
        &self,
        mut request: Request,
        candidates: &[Value],
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Outcome, Fatal> {
        let mut answered = BTreeMap::new();
        for _ in 0..MAX_ROUNDS {
            let outcome = self.evaluate_until(&request, is_cancelled)?;
            if outcome.requirements == answered {
                return Ok(outcome);
            }
            answered = outcome.requirements;
            let answers = answered.iter().map(|(name, selector)| {
                (
                    name.to_string(),
                    candidates
                        .iter()
                        .filter(|own| selector.matches(own))
                        .cloned()
                        .collect(),
                )
            });
            request.extra_resources = answers.collect();
            request.context.extend(
                outcome
                    .context
                    .into_iter()
                    .map(|(key, value)| (key.to_string(), value)),
            );
        }
        let names: Vec<&str> = answered.keys().map(|name| &**name).collect();
        Err(Fatal::of_input(&format!(
            "the requirements still change after {MAX_ROUNDS} rounds, so one depends on its own answer: {}",
            names.join(", ")
        )))
    }

    /// Whether a deferral is why a resource of this name is missing. `earlier` is that resource as it was last desired.
    pub fn withholds(&self, deferral: &Deferral, name: &str, earlier: &Value) -> bool {
        let base = ["metadata", "annotations", BASE_NAME]
            .iter()
            .try_fold(earlier, |parent, key| parent.get(key));
        let makes_it = |kind: &str, label: &str| match base.and_then(Value::as_str) {
            Some(base) if kind == "resources" => base == label,
            _ => kind == "resource" && name == label,
        };
        let is_deferred = |node: &Node| {
            node.attributes
                .get("condition")
                .is_some_and(|own| own.value.span == deferral.span)
        };
        makes_it(deferral.kind, &deferral.name)
            || deferral.kind == "group"
                && any(&self.top, &|group| {
                    is_deferred(group) && any(group, &|node| makes_it(&node.kind, &node.label))
                })
    }
}

fn any(node: &Node, holds: &dyn Fn(&Node) -> bool) -> bool {
    holds(node) || node.children.iter().any(|child| any(child, holds))
}

impl Outcome {
    /// The [`warnings`](Self::warnings) that are not the errors of a deferral, such as those of locals.
    pub fn other_warnings(&self, program: &Program) -> Vec<&str> {
        let errors = self.deferred.iter().flat_map(|deferral| &deferral.errors);
        let told: std::collections::HashSet<String> = errors
            .map(|error| format!("{}: {}", program.sources.range(error.span), error.summary))
            .collect();
        self.warnings
            .iter()
            .filter(|warning| !told.contains(*warning))
            .map(String::as_str)
            .collect()
    }
}
