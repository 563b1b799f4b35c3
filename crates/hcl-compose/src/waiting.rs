//! Faults that wait while a requirement has no answer.
//!
//! Crossplane starts every reconcile without the required resources, and fetches nothing after a
//! fatal result. A fault that their absence causes would therefore never go away. So a program
//! with requirements runs on past a fault, to find all that it asks for, and the fault is only
//! fatal once all of that is answered.

use hcl_lang::{Diagnostic, Text};

use crate::evaluate::{Done, Run};
use crate::schema::Node;
use crate::{Deferral, Request};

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

    /// Raises the first fault that was held, unless Crossplane is sure to call again.
    ///
    /// Only a requirement that is in the answer counts. One that is deferred or skipped is never
    /// fetched, so Crossplane would take the answer as final and delete what it lacks.
    pub(crate) fn raise_held(&mut self, request: &Request) -> Done {
        let is_unanswered = |name: &&Text| !request.extra_resources.contains_key(&***name);
        let names = self.outcome.requirements.keys();
        self.outcome.unanswered = names.filter(is_unanswered).cloned().collect();
        match self.held.take() {
            Some(errors) if self.outcome.unanswered.is_empty() => Err(errors),
            _ => Ok(()),
        }
    }
}
