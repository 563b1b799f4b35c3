//! Faults that wait while a requirement has no answer.
//!
//! Crossplane starts a reconcile without the required resources, or with those of earlier
//! selectors, and fetches nothing after a fatal result. A fault that this causes would therefore
//! never go away. So a program with requirements runs on past a fault, to find all that it asks
//! for, and the fault is only fatal once exactly that is answered.

use std::collections::BTreeSet;

use hcl_lang::{Diagnostic, Text};

use crate::evaluate::{Done, Run};
use crate::schema::Node;
use crate::{Answers, Deferral, Request};

impl Run<'_> {
    /// Keeps a fault for later, unless no answer could mend it.
    pub(crate) fn hold(&mut self, errors: Vec<Diagnostic>) -> Done {
        if !self.can_wait || self.evaluator.aborted().is_some() {
            return Err(errors);
        }
        self.held.get_or_insert(errors);
        Ok(())
    }

    /// As [`hold`](Self::hold), and reports the block that failed as deferred.
    pub(crate) fn hold_block(&mut self, node: &Node, errors: Vec<Diagnostic>) -> Done {
        let (Some(span), Some(cause)) = (node.span, errors.first().cloned()) else {
            return Err(errors);
        };
        self.hold(errors)?;
        let (kind, name) = match (&*node.kind, &*node.label) {
            ("resource", label) => ("resource", label),
            ("resources", label) => ("resources", label),
            ("requirement", label) => ("requirement", label),
            ("composite", "status") => ("composite-status", ""),
            ("composite", _) => ("composite-connection", ""),
            ("context", _) => ("context", ""),
            ("ready", _) => ("resource-ready", ""),
            _ => ("group", ""),
        };
        let message = format!(
            "{}:discarded {kind} {name}\nuntil the requirements are answered: {}",
            self.sources.range(span),
            self.sources.describe(&cause)
        );
        self.evaluator.charge_for(&message.as_str().into(), span);
        self.outcome.deferred.push(Deferral {
            kind,
            name: name.to_owned(),
            reason: "incomplete",
            message,
            span,
            errors: vec![cause],
            unknown: Vec::new(),
        });
        Ok(())
    }

    /// Fails at once, for a fault that does not depend on the request.
    pub(crate) fn refuse<T>(&mut self, errors: Vec<Diagnostic>) -> Done<T> {
        self.can_wait = false;
        Err(errors)
    }

    /// Raises the first fault that was held, unless the host must call again.
    pub(crate) fn raise_held(&mut self, top: &Node, request: &Request) -> Done {
        self.outcome.unanswered = self.unanswered(top, request).into_iter().collect();
        match self.held.take() {
            Some(errors) if self.outcome.unanswered.is_empty() => Err(errors),
            _ => Ok(()),
        }
    }

    /// A requirement that is deferred or skipped is never fetched, so it does not count as missing:
    /// Crossplane would take the outcome as final, and delete what it lacks.
    fn unanswered(&self, top: &Node, request: &Request) -> BTreeSet<Text> {
        let asked = self.outcome.requirements.keys();
        let has_answer = |name: &&Text| request.extra_resources.contains_key(&***name);
        if let Answers::To(earlier) = &request.answers {
            let now = self.outcome.selectors();
            let asked_earlier = earlier.entries().into_iter().flat_map(|own| own.keys());
            let has_changed = |name: &&Text| now.get(name) != earlier.get(name);
            return asked
                .chain(asked_earlier)
                .filter(has_changed)
                .cloned()
                .collect();
        }
        let missing: BTreeSet<Text> = asked.filter(|name| !has_answer(name)).cloned().collect();
        // Without a fault, a stale answer does no harm: the host sees a new selector, and calls again.
        if missing.is_empty() && self.held.is_some() && request.answers == Answers::PerhapsStale {
            let declared = top.labels_below("requirement").into_iter();
            return declared.filter(has_answer).cloned().collect();
        }
        missing
    }
}
