//! What a program gives.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use hcl_lang::{Diagnostic, Sources, Span, Text, Value};

use crate::merge::nested;

/// What a program desires, and what it had to leave out.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The resources, by their names in the composition.
    pub resources: BTreeMap<Text, Desired>,
    /// The composite's status, if any block gave one.
    pub status: Option<Value>,
    /// The composite's connection details.
    pub connection: BTreeMap<Text, Vec<u8>>,
    /// The keys of the context that it sets.
    pub context: BTreeMap<Text, Value>,
    /// The extra resources that it asks for.
    pub requirements: BTreeMap<Text, Selector>,
    /// The blocks that were left out, in the order of evaluation.
    pub deferred: Vec<Deferral>,
    /// The errors of locals and of deferred expressions, each as `RANGE: SUMMARY`, in the order of the sources.
    pub warnings: Vec<String>,
    /// The same errors in full.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The requirements whose answers in the request are missing, or may be for other selectors.
    /// While there are any, this outcome is not final: it may lack resources that exist, so a host
    /// must answer its requirements and evaluate again.
    pub unanswered: Vec<Text>,
}

/// A resource that should exist.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Desired {
    /// An object that JSON can hold.
    pub body: Value,
    /// Whether the program calls it ready.
    pub ready: Ready,
}

/// What a `ready` block says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ready {
    /// Crossplane decides.
    #[default]
    Unspecified,
    /// It is ready.
    True,
    /// It is not.
    False,
}

/// The resources that a requirement asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    /// Their `apiVersion`.
    pub api_version: String,
    /// Their kind.
    pub kind: String,
    /// Which of those.
    pub matcher: Matcher,
    /// The namespace to look in. Without one, any will do.
    pub namespace: Option<String>,
}

impl Selector {
    /// It as protobuf's JSON has it.
    fn to_value(&self) -> Value {
        let matcher = match &self.matcher {
            Matcher::Name(name) => ("matchName", name.as_str().into()),
            Matcher::Labels(labels) => {
                let labels = labels
                    .iter()
                    .map(|(key, value)| (key.as_str(), value.as_str().into()));
                ("matchLabels", nested(&["labels"], Value::object(labels)))
            }
        };
        let mut fields = vec![
            ("apiVersion", self.api_version.as_str().into()),
            ("kind", self.kind.as_str().into()),
            matcher,
        ];
        if let Some(namespace) = &self.namespace {
            fields.push(("namespace", namespace.as_str().into()));
        }
        Value::object(fields)
    }
}

/// How a selector chooses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Matcher {
    /// By name.
    Name(String),
    /// By these labels.
    Labels(BTreeMap<String, String>),
}

/// A block that was left out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deferral {
    /// Such as `resource` or `composite-status`.
    pub kind: &'static str,
    /// Its name, if it has one.
    pub name: String,
    /// `incomplete` or `bad-secret`.
    pub reason: &'static str,
    /// Where it is and why it waits, in several lines.
    pub message: String,
    /// The expression that is incomplete.
    pub span: Span,
    /// That expression's errors.
    pub errors: Vec<Diagnostic>,
    /// The references in it that fail or hold an unknown.
    pub unknown: Vec<Span>,
}

/// A condition of the composite.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Condition {
    /// Its type.
    pub kind: &'static str,
    /// Its status.
    pub holds: bool,
    /// Why, in one word.
    pub reason: &'static str,
    /// Why, for people.
    pub message: String,
}

impl Outcome {
    /// Its requirements as an object, with the selector of each under its name.
    pub fn selectors(&self) -> Value {
        let requirements = self.requirements.iter();
        Value::object(requirements.map(|(name, selector)| (name.clone(), selector.to_value())))
    }

    /// `FullyResolved` and `HclDiagnostics`.
    pub fn conditions(&self) -> [Condition; 2] {
        let first: Vec<String> = self
            .deferred
            .iter()
            .take(3)
            .map(|item| format!("{} {}", item.kind, item.name))
            .collect();
        let first = first.join(", ");
        let resolution = match self.deferred.len() {
            0 => "all items complete".to_owned(),
            1..=3 => format!("{first} incomplete"),
            count => format!("{first} and {} more items incomplete", count - 3),
        };
        let reason = if self.deferred.is_empty() {
            "AllItemsProcessed"
        } else {
            "IncompleteItemsPresent"
        };
        let diagnosis = match self.warnings.len() {
            0 => "hcl.Diagnostics contains no warnings".to_owned(),
            count => format!(
                "hcl.Diagnostics contains {count} warnings; {}",
                self.warnings.join("; ")
            ),
        };
        [
            Condition {
                kind: "FullyResolved",
                holds: self.deferred.is_empty(),
                reason,
                message: resolution,
            },
            Condition {
                kind: "HclDiagnostics",
                holds: self.warnings.is_empty(),
                reason: "Eval",
                message: diagnosis,
            },
        ]
    }
}

/// Why a program gives nothing at all.
#[derive(Clone, Debug)]
pub struct Fatal {
    sources: Arc<Sources>,
    /// Every error.
    pub errors: Vec<Diagnostic>,
}

impl Fatal {
    pub(crate) fn new(sources: Arc<Sources>, errors: Vec<Diagnostic>) -> Self {
        Self { sources, errors }
    }

    pub(crate) fn of_input(summary: &str) -> Self {
        Self::new(Arc::default(), vec![Diagnostic::new(None, summary, "")])
    }

    /// The files that its errors point into.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }
}

impl fmt::Display for Fatal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, error) in self.errors.iter().enumerate() {
            let separator = if position == 0 { "" } else { "\n" };
            write!(f, "{separator}{}", self.sources.describe(error))?;
            if let Some(nearest) = &error.nearest {
                write!(f, " (did you mean \"{nearest}\"?)")?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Fatal {}
