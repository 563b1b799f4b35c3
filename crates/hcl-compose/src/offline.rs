//! What a host needs that has no cluster: answering requirements, and sorting warnings.

use std::collections::{BTreeMap, HashSet};

use hcl_lang::{Diagnostic, Value};

use crate::candidates::Candidates;
use crate::{Answers, Fatal, Outcome, Program, Request};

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
        let (candidates, supplied) = (Candidates::new(candidates), request.extra_resources.clone());
        let mut answered = BTreeMap::new();
        request.answers = Answers::To(Value::object::<&str>([]));
        for _ in 0..MAX_ROUNDS {
            let outcome = self.evaluate(&request, &|_| is_cancelled())?;
            if outcome.requirements == answered {
                return Ok(outcome);
            }
            request.answers = Answers::To(outcome.selectors());
            answered = outcome.requirements;
            request.extra_resources = supplied.clone();
            for (name, selector) in &answered {
                if is_cancelled() {
                    return Err(Fatal::of_input(
                        "the call was cancelled, or ran past its deadline",
                    ));
                }
                request
                    .extra_resources
                    .insert(name.to_string(), candidates.select(selector));
            }
            for (key, value) in outcome.context {
                request.context.insert(key.to_string(), value);
            }
        }
        let names: Vec<&str> = answered.keys().map(|name| &**name).collect();
        Err(Fatal::of_input(&format!(
            "the requirements still change after {MAX_ROUNDS} rounds, so one depends on its own answer: {}",
            names.join(", ")
        )))
    }
}

impl Outcome {
    /// The [`warnings`](Self::warnings) that are not the errors of a deferral, such as those of locals.
    pub fn other_warnings(&self) -> Vec<&Diagnostic> {
        let errors = self.deferred.iter().flat_map(|deferral| &deferral.errors);
        let told: HashSet<_> = errors.map(|error| (error.span, &error.summary)).collect();
        self.diagnostics
            .iter()
            .filter(|warning| !told.contains(&(warning.span, &warning.summary)))
            .collect()
    }
}
