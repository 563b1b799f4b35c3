//! Reads operands from the slots, and matches patterns into them.

use std::borrow::Cow;

use super::Evaluator;
use crate::error::Result;
use crate::program::{Operand, Pattern};
use crate::value::Value;

pub(super) fn value_of<'v>(operand: &'v Operand, slots: &'v [Value]) -> Result<Cow<'v, Value>> {
    Ok(match operand {
        Operand::Constant(value) => Cow::Borrowed(value),
        Operand::Slot(slot) => Cow::Borrowed(&slots[*slot]),
        Operand::Collection(kind, parts) => {
            Cow::Owned(kind.of(values_of(parts, slots)?).within_limits()?)
        }
    })
}

pub(super) fn values_of(operands: &[Operand], slots: &[Value]) -> Result<Vec<Value>> {
    let mut values = Vec::with_capacity(operands.len());
    for operand in operands {
        values.push(value_of(operand, slots)?.into_owned());
    }
    Ok(values)
}

impl Evaluator<'_> {
    /// What the keys lead to.
    pub(super) fn look_up(
        &self,
        mut current: &Value,
        keys: &[Operand],
        slots: &[Value],
    ) -> Result<Option<Value>> {
        for key in keys {
            let key = value_of(key, slots)?;
            self.spend(key.weight())?;
            match current.get(&key) {
                Some(next) => current = next,
                None => return Ok(None),
            }
        }
        Ok(Some(current.clone()))
    }

    pub(super) fn matches(
        &self,
        pattern: &Pattern,
        value: Value,
        slots: &mut [Value],
    ) -> Result<bool> {
        match (pattern, value) {
            (Pattern::Bind(slot), value) => slots[*slot] = value,
            (Pattern::NotFalse, value) => return Ok(!matches!(value, Value::Bool(false))),
            (Pattern::Equal(operand), value) => {
                self.spend(value.weight())?;
                return Ok(*value_of(operand, slots)? == value);
            }
            (Pattern::Array(patterns), Value::Array(items)) if patterns.len() == items.len() => {
                for (pattern, item) in patterns.iter().zip(items.iter()) {
                    if !self.matches(pattern, item.clone(), slots)? {
                        return Ok(false);
                    }
                }
            }
            (Pattern::Object(patterns), Value::Object(object))
                if patterns.len() == object.len() =>
            {
                for (key, pattern) in patterns {
                    let Some(item) = object.get(&*value_of(key, slots)?) else {
                        return Ok(false);
                    };
                    if !self.matches(pattern, item.clone(), slots)? {
                        return Ok(false);
                    }
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
