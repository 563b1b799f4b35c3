//! Goals: the flat form of a body, before it is known which goal gives a variable its value.

use std::collections::HashSet;
use std::rc::Rc;

use crate::error::Place;
use crate::program::{Construct, Operand, Replacement, Slot, Source};

pub(super) struct Body {
    pub(super) goals: Vec<Goal>,
    pub(super) outputs: Vec<Operand>,
    /// The author's variables that stand in this body, outside the bodies nested in it.
    pub(super) own_variables: HashSet<Slot>,
    /// Those that stand anywhere in it.
    pub(super) all_variables: Vec<Slot>,
}

pub(super) struct Goal {
    pub(super) place: Place,
    pub(super) replacements: Rc<[Replacement]>,
    pub(super) kind: GoalKind,
}

/// Where a result is `None`, the value must be anything but `false`.
pub(super) enum GoalKind {
    Unify(Operand, Operand),
    Compute(Source, Option<Operand>),
    Nested(Construct, Body, Option<Operand>),
    /// `collection[key]`, which is a loop if the key has a variable without a value.
    Index {
        collection: Operand,
        key: Operand,
        result: Operand,
        may_loop: bool,
    },
    Walk {
        root: Operand,
        result: Operand,
    },
}
