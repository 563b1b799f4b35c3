//! Attributes, indexes and splats.

use super::{Evaluator, Scope};
use crate::syntax::{Access, Step};
use crate::value::Extent;
use crate::{Diagnostic, Span, Type, Value};

impl Evaluator<'_> {
    /// Takes the steps from a value that was written at `base`. The first that fails is the last.
    pub(super) fn traverse(
        &mut self,
        mut value: Value,
        base: Span,
        steps: &[Step],
        scope: &Scope<'_>,
    ) -> Value {
        for (position, step) in steps.iter().enumerate() {
            self.charge(1, step.span);
            let next = match &step.access {
                Access::Attribute(name) => attribute(&value, name, step.span),
                Access::Index(key) => {
                    let key = self.value(key, scope);
                    self.charge_for(&key, step.span);
                    index(&value, &key, step.span)
                }
                Access::Splat(each) => Ok(self.splat(&value, base, step.span, each, scope)),
            };
            value = match next {
                Ok(next) => next,
                Err(mut error) => {
                    let last = steps[position..]
                        .iter()
                        .take_while(|step| step.literal_key().is_some())
                        .last()
                        .unwrap_or(step);
                    error.expression = Some(base.to(last.span));
                    return self.report(error);
                }
            };
        }
        value
    }

    fn splat(
        &mut self,
        value: &Value,
        base: Span,
        span: Span,
        each: &[Step],
        scope: &Scope<'_>,
    ) -> Value {
        let items: Vec<Value> = match value {
            Value::Null(ty) if ty.is_sequence() => {
                return self.fail(span, "Splat of null value", "A null list has no elements.");
            }
            Value::Null(_) => Vec::new(),
            Value::Unknown(Type::List(element) | Type::Set(element), _) => {
                let element = self.type_after(element, base, each, scope);
                let length = Extent::Length(value.length());
                return Value::unknown_within(Type::List(element.into()), true, length);
            }
            Value::Unknown(Type::Tuple(elements), _) => {
                self.charge(elements.len(), span);
                let types = elements
                    .iter()
                    .map(|element| self.type_after(element, base, each, scope));
                return Value::not_null(Type::Tuple(types.collect()));
            }
            // A null would give no element, and anything else one.
            Value::Unknown(ty, _) if !value.is_never_null() => {
                self.type_after(ty, base, each, scope);
                return Value::UNKNOWN;
            }
            _ if let Some(items) = value.items() => items.to_vec(),
            _ => vec![value.clone()],
        };
        let (mark, is_empty) = (self.errors.len(), items.is_empty());
        self.charge(items.len(), span);
        let results = Value::tuple(
            items
                .into_iter()
                .map(|item| self.traverse(item, base, each, scope)),
        );
        let element_after = |evaluator: &mut Self, ty: &Type| {
            let (element, _) = evaluator.apart(|own| own.type_after(ty, base, each, scope));
            element
        };
        match value {
            // A splat that fails still has its type, and so a tuple still has its length.
            Value::List(own) | Value::Set(own) if self.errors.len() > mark => {
                Value::unknown(Type::List(element_after(self, &own.element_type).into()))
            }
            _ if self.errors.len() > mark => {
                self.charge_for(&results, span);
                Value::unknown(results.ty())
            }
            Value::List(own) | Value::Set(own) => {
                self.charge_for(value, span);
                let element = if is_empty {
                    element_after(self, &own.element_type)
                } else {
                    Type::Any
                };
                let list = results.convert(&Type::List(element.into()));
                list.unwrap_or(results)
            }
            _ => results,
        }
    }

    /// The type that the steps of a splat lead to from an element of type `ty`. A step that
    /// the type rules out is reported.
    fn type_after(&mut self, ty: &Type, base: Span, each: &[Step], scope: &Scope<'_>) -> Type {
        let sample = Value::unknown(ty.clone());
        self.traverse(sample, base, each, scope).ty()
    }
}

type Found = Result<Value, Diagnostic>;

fn missing(value: &Value, key: &str, error: Diagnostic) -> Diagnostic {
    let keys = value
        .entries()
        .into_iter()
        .flat_map(|entries| entries.keys());
    error.near(key, keys.map(|key| &**key))
}

fn attribute(value: &Value, name: &str, span: Span) -> Found {
    let (summary, detail) = match (value, value.get(name)) {
        (_, Some(found)) => return Ok(found.clone()),
        (Value::Unknown(ty, _), _) if let Some(part) = part_type(ty, name) => {
            return Ok(Value::unknown(part));
        }
        (Value::Null(_), _) => (
            "Attempt to get attribute from null value",
            "This value is null, so it does not have any attributes.".to_owned(),
        ),
        (Value::Object(_) | Value::Unknown(Type::Object(_), _), _) => (
            "Unsupported attribute",
            format!("This object does not have an attribute named \"{name}\"."),
        ),
        (Value::Map(_), _) => (
            "Missing map element",
            format!("This map has no key \"{name}\"."),
        ),
        _ if value.kind().is_sequence() => (
            "Unsupported attribute",
            "A list has no attributes. Take one element, or each with [*].".to_owned(),
        ),
        _ => (
            "Unsupported attribute",
            format!("A {} has no attributes.", value.kind()),
        ),
    };
    Err(missing(value, name, Diagnostic::new(span, summary, detail)))
}

/// The type of an attribute of an unknown, unless its type rules that attribute out.
fn part_type(ty: &Type, name: &str) -> Option<Type> {
    match ty {
        Type::Any => Some(Type::Any),
        Type::Map(element) => Some((**element).clone()),
        Type::Object(attributes) => attributes.get(name).cloned(),
        _ => None,
    }
}

/// The key may be a secret, so no error quotes it.
fn index(value: &Value, key: &Value, span: Span) -> Found {
    let invalid = |detail: &str| Diagnostic::new(span, "Invalid index", detail);
    let as_type = |ty| {
        key.convert(ty)
            .map_err(|reason| invalid(&format!("The key is unfit: {reason}.")))
    };
    let position_below = |length: usize| {
        let position = match as_type(&Type::Number)? {
            Value::Number(number) => number.to_i64().and_then(|own| usize::try_from(own).ok()),
            _ => None,
        };
        position
            .filter(|position| *position < length)
            .ok_or_else(|| {
                invalid(&format!(
                    "The index must be a whole number from 0, and below the length, {length}."
                ))
            })
    };
    let unknown = |ty: &Type| Ok(Value::unknown(ty.clone()));
    match (value, key) {
        (Value::Null(_), _) => Err(Diagnostic::new(
            span,
            "Attempt to index null value",
            "This value is null, so it does not have any indices.",
        )),
        (_, Value::Null(_)) => Err(invalid("The key is null.")),
        (Value::Unknown(Type::Any, _), _) | (_, Value::Unknown(Type::Any, _)) => Ok(Value::UNKNOWN),
        (Value::Set(_) | Value::Unknown(Type::Set(_), _), _) => {
            Err(invalid("A set has no indexes. Convert it with tolist."))
        }
        (Value::Unknown(Type::List(element), _), _) => as_type(&Type::Number).and(unknown(element)),
        (Value::Unknown(Type::Map(element), _), _) => as_type(&Type::String).and(unknown(element)),
        // For a tuple or an object, the element type is `Any`.
        (Value::List(own) | Value::Tuple(own), Value::Unknown(..)) => unknown(&own.element_type),
        (Value::Map(own) | Value::Object(own), Value::Unknown(..)) => unknown(&own.element_type),
        (Value::Unknown(Type::Tuple(_) | Type::Object(_), _), Value::Unknown(..)) => {
            Ok(Value::UNKNOWN)
        }
        (Value::Unknown(Type::Tuple(elements), _), _) => {
            unknown(&elements[position_below(elements.len())?])
        }
        (Value::List(own) | Value::Tuple(own), _) => {
            Ok(own.items[position_below(own.items.len())?].clone())
        }
        (Value::Map(_) | Value::Object(_) | Value::Unknown(Type::Object(_), _), _) => {
            let key = as_type(&Type::String)?;
            let key = key.as_str().unwrap_or_default();
            let found = match value {
                Value::Unknown(ty, _) => part_type(ty, key).map(Value::unknown),
                _ => value.get(key).cloned(),
            };
            found.ok_or_else(|| missing(value, key, invalid("No element has this key.")))
        }
        _ => Err(invalid(&format!("A {} has no elements.", value.kind()))),
    }
}
