//! What `with` can replace, and the values of rules, which hold only until it does.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::matching::value_of;
use crate::error::{Error, Result};
use crate::program::{Function, NodeId, Replacement};
use crate::value::Value;

#[derive(Clone)]
pub(super) enum Mock {
    Result(Value),
    Function(Function),
}

pub(super) struct Scope {
    pub(super) input: Value,
    pub(super) data: Value,
    /// The nodes in whose place `data` is read.
    pub(super) hidden: Vec<NodeId>,
    mocks: Vec<(Function, Mock)>,
    known: RefCell<BTreeMap<NodeId, Option<Value>>>,
}

impl Scope {
    pub(super) fn new(input: Value, data: Value) -> Self {
        Self {
            input,
            data,
            hidden: Vec::new(),
            mocks: Vec::new(),
            known: RefCell::default(),
        }
    }

    /// As in OPA, a function that stands in for another calls the real functions.
    pub(super) fn without_mocks(&self) -> Self {
        Self {
            hidden: self.hidden.clone(),
            ..Self::new(self.input.clone(), self.data.clone())
        }
    }

    pub(super) fn with(&self, replacements: &[Replacement], slots: &[Value]) -> Result<Self> {
        let mut scope = Self {
            mocks: self.mocks.clone(),
            ..self.without_mocks()
        };
        for replacement in replacements {
            match replacement {
                Replacement::Input(path, value) => {
                    scope.input = put(&scope.input, path, value_of(value, slots)?.into_owned())?;
                }
                Replacement::Data {
                    path,
                    hidden,
                    value,
                } => {
                    scope.data = put(&scope.data, path, value_of(value, slots)?.into_owned())?;
                    scope.hidden.extend(hidden);
                }
                Replacement::Result(function, value) => {
                    scope.mocks.push((
                        *function,
                        Mock::Result(value_of(value, slots)?.into_owned()),
                    ));
                }
                Replacement::Function(function, other) => {
                    scope.mocks.push((*function, Mock::Function(*other)))
                }
            }
        }
        Ok(scope)
    }

    pub(super) fn mock_of(&self, function: Function) -> Option<&Mock> {
        self.mocks
            .iter()
            .rev()
            .find(|(replaced, _)| *replaced == function)
            .map(|(_, mock)| mock)
    }

    /// Evaluates a node only the first time.
    pub(super) fn remember(
        &self,
        id: NodeId,
        evaluate: impl FnOnce() -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        if let Some(value) = self.known.borrow().get(&id) {
            return Ok(value.clone());
        }
        let value = evaluate()?;
        self.known.borrow_mut().insert(id, value.clone());
        Ok(value)
    }
}

/// A copy of `document` with `new` at the path. What is in the way becomes an object.
fn put(document: &Value, path: &[Value], new: Value) -> Result<Value> {
    let Some((key, rest)) = path.split_first() else {
        return Ok(new);
    };
    let changed = match (document, key) {
        (Value::Object(object), _) => object.with(
            key.clone(),
            put(object.get(key).unwrap_or(&Value::Null), rest, new)?,
        ),
        (Value::Array(_), Value::Number(_)) => {
            return Err(Error::conflict(
                "`with` cannot replace one item of an array",
            ));
        }
        _ => Value::object([(key, put(&Value::Null, rest, new)?)]),
    };
    changed.within_limits()
}
