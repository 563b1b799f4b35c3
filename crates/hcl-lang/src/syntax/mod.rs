//! The trees that HCL parses to.

mod expression;
pub(crate) mod lexer;
mod parser;
mod references;
mod template;

pub(crate) use self::parser::parse;
pub use self::references::Reference;
use crate::{Span, Text, Value};

/// A file, or what is between a block's braces.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// Its attributes, in order.
    pub attributes: Vec<Attribute>,
    /// Its blocks, in order.
    pub blocks: Vec<Block>,
}

/// `name = value`.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// Its name.
    pub name: Text,
    /// Where its name is.
    pub name_span: Span,
    /// Its value.
    pub value: Expression,
}

/// `kind label { … }`.
#[derive(Clone, Debug)]
pub struct Block {
    /// Its first word.
    pub kind: Text,
    /// Where that is.
    pub kind_span: Span,
    /// Its labels.
    pub labels: Vec<Text>,
    /// Its content.
    pub body: Body,
}

/// An expression.
#[derive(Clone, Debug)]
pub struct Expression {
    /// Where it is.
    pub span: Span,
    pub(crate) form: Form,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Literal(Value),
    Variable(Text),
    /// In parentheses, or the only part of a template.
    Wrapped(Box<Expression>),
    Tuple(Vec<Expression>),
    Object(Vec<(Expression, Expression)>),
    /// A key such as `a.b`, which could mean its text or its value.
    AmbiguousKey,
    Not(Box<Expression>),
    Negate(Box<Expression>),
    /// Operators of one precedence, flat so that a long chain is not deep.
    Binary(Box<Expression>, Vec<(&'static str, Expression)>),
    Conditional(Box<[Expression; 3]>),
    Call {
        name: Text,
        arguments: Vec<Expression>,
        expands_last: bool,
    },
    For(Box<For>),
    Traverse(Box<Expression>, Vec<Step>),
    Template(Vec<Expression>),
    /// `%{ for }`: the strings of a `for`, joined.
    Join(Box<Expression>),
}

#[derive(Clone, Debug)]
pub(crate) struct For {
    pub(crate) key_name: Option<Text>,
    pub(crate) value_name: Text,
    pub(crate) collection: Expression,
    /// With one it makes an object.
    pub(crate) key: Option<Expression>,
    pub(crate) value: Expression,
    pub(crate) groups: bool,
    pub(crate) condition: Option<Expression>,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) span: Span,
    pub(crate) access: Access,
}

#[derive(Clone, Debug)]
pub(crate) enum Access {
    Attribute(Text),
    Index(Expression),
    /// The steps for each element.
    Splat(Vec<Step>),
}
