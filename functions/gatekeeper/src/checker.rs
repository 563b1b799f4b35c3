//! Checks one item, and what controllers would make of it, against every constraint.

use std::collections::HashSet;

use krm_admission::Resource;
use krm_sdk::{Context, Error, Finding, Result, Results, Severity};

use crate::constraint::Constraint;
use crate::expansion::Expansion;
use crate::matching::{Doubt, Match, Source};
use crate::review::{Namespaces, Review};
use crate::template::{Fault, Templates};

/// Gatekeeper allows a chain of 30 expansions. Counting all of them also bounds those that branch.
const MAX_SUBJECTS: usize = 256;

pub(crate) struct Checker<'a, 't> {
    pub(crate) context: &'a Context,
    pub(crate) templates: &'a mut Templates<'t>,
    pub(crate) constraints: &'a [Constraint<'a>],
    pub(crate) expansions: &'a [Expansion<'a>],
    pub(crate) namespaces: &'a Namespaces,
    pub(crate) results: &'a mut Results,
    /// So that a constraint warns of each doubt once.
    pub(crate) reported_doubts: HashSet<String>,
}

/// One of the resources that an item leads to.
struct Subject<'a> {
    review: Review<'a>,
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Origin {
    Item,
    /// The item again, as it would be if its kind were namespaced.
    IfNamespaced,
    /// An ExpansionTemplate made it, and may set the severity.
    Expansion(Option<Severity>),
    /// It is the Pod of a built-in workload. The numbers are positions among the subjects.
    Pod {
        workload: usize,
        /// The same Pod, if an ExpansionTemplate has made it too.
        twin: Option<usize>,
    },
}

/// What one constraint says of one subject.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    /// It does not match for certain.
    Unmatched,
    Passed,
    Violated,
}

impl<'a> Checker<'a, '_> {
    /// Fails only if a limit is passed. The next item would pass it too, so the run ends then.
    pub(crate) fn check(&mut self, resource: Resource<'a>) -> Result<()> {
        let reference = resource.item.reference().to_string();
        let subjects = self.subjects_of(resource)?;
        for constraint in self.constraints {
            let mut outcomes = Vec::with_capacity(subjects.len());
            for subject in &subjects {
                let outcome = self.check_subject(constraint, subject, &outcomes, &reference)?;
                outcomes.push(outcome);
            }
        }
        Ok(())
    }

    /// `earlier` has the outcomes of the subjects before this one.
    fn check_subject(
        &mut self,
        constraint: &Constraint<'_>,
        subject: &Subject<'_>,
        earlier: &[Outcome],
        reference: &str,
    ) -> Result<Outcome> {
        let (source, of_workload) = match subject.origin {
            Origin::Item => (Source::Original, Outcome::Unmatched),
            Origin::IfNamespaced => (Source::Original, earlier[0]),
            Origin::Expansion(_) => (Source::Generated, Outcome::Unmatched),
            Origin::Pod {
                twin: Some(twin), ..
            } if earlier[twin] != Outcome::Unmatched => {
                return Ok(Outcome::Unmatched);
            }
            Origin::Pod { workload, .. } => (Source::Original, earlier[workload]),
        };
        // One fault is reported once: for the workload, or else for its Pod.
        if of_workload == Outcome::Violated {
            return Ok(Outcome::Unmatched);
        }
        let resource = &subject.review.resource;
        let doubt = match constraint.rules.test(resource, source) {
            Match::No => return Ok(Outcome::Unmatched),
            Match::Yes if matches!(subject.origin, Origin::IfNamespaced) => {
                Some(Doubt::ScopeOf(resource.kind))
            }
            Match::Yes => None,
            Match::Perhaps(doubt) => Some(doubt),
        };
        let findings = self.evaluate(constraint, subject, reference)?;
        match (doubt, findings.first()) {
            // A match condition may have passed over a workload, and not its Pod.
            (None, None) if self.templates.has_conditions(constraint) => Ok(Outcome::Unmatched),
            (None, None) => Ok(Outcome::Passed),
            (Some(_), None) => Ok(Outcome::Unmatched),
            (Some(doubt), Some(_)) => {
                self.warn_of(doubt, constraint, reference);
                Ok(Outcome::Unmatched)
            }
            (None, Some(first)) if of_workload == Outcome::Passed => {
                let (name, said) = (constraint.object.name(), first.message.lines().next());
                let message = format!(
                    "{reference} passes {name}, but its Pods would not: {}",
                    said.unwrap_or_default()
                );
                self.caution(constraint, message, "kinds");
                Ok(Outcome::Violated)
            }
            (None, Some(_)) => {
                for finding in findings {
                    self.results.push(finding).at(resource.item, &resource.path);
                }
                Ok(Outcome::Violated)
            }
        }
    }

    /// The item, then what ExpansionTemplates make of it, then the Pods of all those, and last
    /// the item in a namespace if its scope is unknown.
    fn subjects_of(&mut self, resource: Resource<'a>) -> Result<Vec<Subject<'a>>> {
        let (item, namespaces) = (resource.item, self.namespaces);
        let subject = |resource, origin| Subject {
            review: Review::new(resource, namespaces),
            origin,
        };
        let mut subjects = vec![subject(resource, Origin::Item)];
        // No controller ever sees local config.
        if item.is_local_config() {
            return Ok(subjects);
        }
        let mut pods = Vec::new();
        let mut position = 0;
        while position < subjects.len() {
            for expansion in self.expansions {
                let generated = match expansion.expand(&subjects[position].review.resource) {
                    Ok(Some(generated)) => generated,
                    Ok(None) => continue,
                    Err(error) => {
                        self.results.push(error);
                        continue;
                    }
                };
                let is_known = subjects.iter().any(|known| {
                    let known = &known.review.resource;
                    (&known.path, known.kind) == (&generated.path, generated.kind)
                });
                if !is_known {
                    subjects.push(subject(generated, Origin::Expansion(expansion.severity)));
                }
                if subjects.len() > MAX_SUBJECTS {
                    let message = format!(
                        "{} expands to more than {MAX_SUBJECTS} resources",
                        item.reference()
                    );
                    return Err(Error::new(message).about(expansion.object));
                }
            }
            if let Some(pod) = subjects[position].review.resource.pod() {
                let twin = subjects
                    .iter()
                    .position(|known| known.review.resource.path == pod.path);
                let workload = position;
                pods.push(subject(pod, Origin::Pod { workload, twin }));
            }
            position += 1;
        }
        subjects.append(&mut pods);
        if let Some(namespaced) = subjects[0].review.resource.if_namespaced() {
            subjects.push(subject(namespaced, Origin::IfNamespaced));
        }
        Ok(subjects)
    }

    fn evaluate(
        &mut self,
        constraint: &Constraint<'_>,
        subject: &Subject<'_>,
        reference: &str,
    ) -> Result<Vec<Finding>> {
        let (name, review) = (constraint.object.name(), &subject.review);
        let activity = || format!("cannot check {reference} against the constraint {name}");
        krm_watch::begin(activity())?;
        let severity = match subject.origin {
            Origin::Expansion(Some(severity)) => severity,
            _ => constraint.severity,
        };
        let outcome = self.templates.evaluate(self.context, constraint, review);
        Ok(match outcome {
            Ok(violations) => violations
                .iter()
                .map(|message| format!("{message}\nviolatedConstraint: {name}"))
                .map(|message| Finding::new(severity, message))
                .collect(),
            Err(Fault::Evaluation(message)) => {
                let message = format!("{}: {message}", activity());
                vec![Finding::new(Severity::Error, message)]
            }
            Err(Fault::Limit(error)) => {
                return Err(error.context(activity()).about(constraint.object));
            }
        })
    }

    fn warn_of(&mut self, doubt: Doubt<'_>, constraint: &Constraint<'_>, reference: &str) {
        let (key, condition) = match doubt {
            Doubt::LabelsOf(namespace) => (
                "namespaceSelector",
                format!(
                    "the Namespace {namespace} has the labels that it selects; add that Namespace"
                ),
            ),
            Doubt::ScopeOf(kind) => (
                "scope",
                format!("a {kind} is namespaced; give it a namespace, or add its CRD"),
            ),
        };
        let (kind, name) = (constraint.object.kind(), constraint.object.name());
        if self
            .reported_doubts
            .insert(format!("{kind} {name} {condition}"))
        {
            let message = format!("{reference} violates {name} if {condition}");
            self.caution(constraint, message, key);
        }
    }

    /// A warning at a key of `match`, unless even a certain violation would be milder.
    fn caution(&mut self, constraint: &Constraint<'_>, message: String, key: &str) {
        // Errors sort first, so the greater is the milder.
        let severity = constraint.severity.max(Severity::Warning);
        self.results
            .push(Finding::new(severity, message))
            .at(constraint.object, ["spec", "match", key]);
    }
}
