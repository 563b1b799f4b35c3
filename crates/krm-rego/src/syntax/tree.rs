//! The syntax tree.

use crate::error::Place;
use crate::value::Value;

pub(crate) struct Rule {
    pub(crate) place: Place,
    pub(crate) is_default: bool,
    pub(crate) name: String,
    /// What follows the name, as in `name.a[b]`.
    pub(crate) keys: Vec<Term>,
    /// Empty unless the rule is a function.
    pub(crate) parameters: Vec<Term>,
    /// Whether the value is a member of a set, as after `contains`.
    pub(crate) adds_member: bool,
    pub(crate) value: Term,
    /// Each counts as a rule of its own with this head. There is at least one.
    pub(crate) bodies: Vec<Vec<Statement>>,
    /// These belong to the last body.
    pub(crate) fallbacks: Vec<Else>,
}

pub(crate) struct Else {
    pub(crate) place: Place,
    pub(crate) value: Term,
    pub(crate) body: Vec<Statement>,
}

pub(crate) struct Statement {
    pub(crate) place: Place,
    pub(crate) kind: StatementKind,
    pub(crate) modifiers: Vec<With>,
}

pub(crate) struct With {
    pub(crate) target: Term,
    pub(crate) value: Term,
}

pub(crate) enum StatementKind {
    Holds(Condition),
    Not(Condition),
    /// `not` after `import future.keywords.not`, which negates all that follows it.
    NotBody(Vec<Statement>),
    Assign(Term, Term),
    Declare(Vec<String>),
    SomeIn {
        key: Option<Term>,
        value: Term,
        collection: Term,
    },
    Every {
        key: String,
        value: String,
        collection: Term,
        body: Vec<Statement>,
    },
}

/// A statement that can be negated.
pub(crate) enum Condition {
    Test(Term),
    Unify(Term, Term),
}

pub(crate) enum Term {
    Scalar(Value),
    Name(String),
    /// A term and at least one key.
    Reference(Box<Term>, Vec<Term>),
    Array(Vec<Term>),
    Set(Vec<Term>),
    /// Keys and values in turn.
    Object(Vec<Term>),
    /// The parts of the function's name, and the arguments.
    Call(Vec<String>, Vec<Term>),
    /// A built-in that has syntax of its own, so that no rule can hide it.
    Operator(&'static str, Vec<Term>),
    /// The head has one term, or for an object two.
    Comprehension(Collection, Vec<Term>, Vec<Statement>),
}

#[derive(Clone, Copy)]
pub(crate) enum Collection {
    Array,
    Set,
    Object,
}

impl Term {
    /// The text of a string.
    pub(crate) fn as_str(&self) -> Option<&str> {
        match self {
            Self::Scalar(value) => value.as_str(),
            _ => None,
        }
    }

    /// The name that it starts with, and the keys after that.
    pub(crate) fn as_named(&self) -> Option<(&str, &[Term])> {
        match self {
            Self::Name(name) => Some((name, &[])),
            Self::Reference(head, keys) => Some((head.as_named()?.0, keys)),
            _ => None,
        }
    }

    /// The parts of a dotted name such as `a.b["c"]`.
    pub(crate) fn as_path(&self) -> Option<Vec<String>> {
        let (name, keys) = self.as_named()?;
        let parts = std::iter::once(Some(name)).chain(keys.iter().map(Self::as_str));
        parts.map(|part| part.map(str::to_owned)).collect()
    }
}
