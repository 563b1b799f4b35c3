//! The value of `variables` in an expression.

use cel::ExecutionError;
use cel::common::traits::Indexer;
use cel::common::types::{CelString, Type};
use cel::common::value::{CowVal, Val};

use crate::Value;

static TYPE: Type = Type::new_struct_type("kubernetes.variables");

/// The variables that have been evaluated so far. One that had an error raises it when it is read.
#[derive(Clone, Debug, Default)]
pub(super) struct Variables(pub(super) std::collections::HashMap<String, Result<Value, String>>);

impl Val for Variables {
    fn get_type(&self) -> &Type {
        &TYPE
    }

    fn cel_type() -> &'static Type {
        &TYPE
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }
}

impl Indexer for Variables {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let name = key
            .downcast_ref::<CelString<'_>>()
            .map_or("", CelString::inner);
        match self.0.get(name) {
            Some(Ok(value)) => Ok(CowVal::Borrowed(value.0.as_ref())),
            Some(Err(error)) => Err(ExecutionError::function_error(
                "variables",
                format!("composited variable \"{name}\" fails to evaluate: {error}"),
            )),
            None => Err(ExecutionError::no_such_key(name)),
        }
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.get(key).map(CowVal::into_owned)
    }
}
