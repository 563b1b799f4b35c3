//! The normal form that is evaluated: a tree of rules, whose bodies are flat lists of steps.
//!
//! No names are left in it. Whether a variable has a value is known at each step, so
//! backtracking has nothing to undo: the next solution simply overwrites the slot.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::builtins::Builtin;
use crate::error::Place;
use crate::syntax::tree::Collection;
use crate::value::Value;

/// The number of a variable within its rule.
pub(crate) type Slot = usize;
/// An index into [`Program::nodes`].
pub(crate) type NodeId = usize;
/// `data` itself.
pub(crate) const ROOT: NodeId = 0;

/// Compiled modules.
pub struct Program {
    pub(crate) nodes: Vec<Node>,
}

/// One path under `data`.
pub(crate) struct Node {
    /// The last part of the path, for messages.
    pub(crate) name: String,
    pub(crate) kind: NodeKind,
    pub(crate) children: BTreeMap<Value, NodeId>,
    pub(crate) definitions: Vec<Definition>,
    pub(crate) default: Option<Branch>,
    /// Whether all definitions give the same constant, so that the first solution is enough.
    pub(crate) is_constant: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NodeKind {
    /// It has no rule, only children: a package, or `a` in `a.b := 1`.
    Parent,
    /// `a := 1`
    Single,
    /// `a contains 1`
    Set,
    /// `a[key] := 1`, where the key is not constant. It may have children too.
    Object,
    /// A function with this many parameters.
    Function(usize),
}

pub(crate) struct Definition {
    pub(crate) adds_member: bool,
    /// The rule, and then each `else`.
    pub(crate) branches: Vec<Branch>,
}

/// A body with its head. The arguments of a function are in the first slots.
pub(crate) struct Branch {
    pub(crate) place: Place,
    pub(crate) slot_count: usize,
    pub(crate) block: Block,
}

pub(crate) struct Block {
    pub(crate) steps: Vec<Step>,
    /// What each solution gives: any keys, and then the value.
    pub(crate) outputs: Vec<Operand>,
}

pub(crate) struct Step {
    pub(crate) place: Place,
    pub(crate) action: Action,
}

pub(crate) enum Action {
    /// Has at most one solution. Only this action can read what `with` replaces.
    Compute {
        source: Source,
        replacements: Rc<[Replacement]>,
        result: Pattern,
    },
    /// Has a solution for each entry of a collection that fits.
    Each {
        collection: Operand,
        key: Pattern,
        value: Pattern,
    },
    /// The built-in `walk`, which alone has several results.
    Walk { root: Operand, result: Pattern },
}

/// Gives a value, or is undefined.
pub(crate) enum Source {
    /// What these keys lead to, inside a value.
    Lookup(Operand, Vec<Operand>),
    Input(Vec<Operand>),
    Data(Vec<Operand>),
    /// The set of keys at a path under `data`, without evaluating the rules below it.
    DataKeys(Vec<Operand>),
    Call(Function, Vec<Operand>),
    Nested(Construct, Block),
}

/// What is made of the solutions of a nested body.
pub(crate) enum Construct {
    Comprehension(Collection),
    Not,
    Every {
        collection: Operand,
        key: Slot,
        value: Slot,
    },
}

/// A term that needs no search, and is never undefined.
#[derive(Clone)]
pub(crate) enum Operand {
    Constant(Value),
    Slot(Slot),
    /// For an object, the parts are keys and values in turn.
    Collection(Collection, Vec<Operand>),
}

pub(crate) enum Pattern {
    /// Fits anything, and puts it in the slot.
    Bind(Slot),
    Equal(Operand),
    NotFalse,
    Array(Vec<Pattern>),
    /// Fits an object with exactly these keys.
    Object(Vec<(Operand, Pattern)>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Function {
    Builtin(Builtin),
    Rule(NodeId),
}

/// One `with`.
pub(crate) enum Replacement {
    Input(Vec<Value>, Operand),
    /// `hidden` is the node at that path, if there is one.
    Data {
        path: Vec<Value>,
        hidden: Option<NodeId>,
        value: Operand,
    },
    Result(Function, Operand),
    Function(Function, Function),
}

impl Operand {
    pub(crate) fn as_constant(&self) -> Option<&Value> {
        match self {
            Self::Constant(value) => Some(value),
            _ => None,
        }
    }
}

impl Block {
    /// The value of every solution, if that is a constant.
    pub(crate) fn constant(&self) -> Option<&Value> {
        self.outputs.last()?.as_constant()
    }
}

impl Collection {
    /// For an object, the parts are keys and values in turn.
    pub(crate) fn of(self, parts: Vec<Value>) -> Value {
        match self {
            Self::Array => Value::array(parts),
            Self::Set => Value::set(parts),
            Self::Object => Value::object(
                parts
                    .chunks_exact(2)
                    .map(|pair| (&pair[0], pair[1].clone())),
            ),
        }
    }
}
