//! Attributes, indexes and splats.

use super::{Evaluator, Scope};
use crate::syntax::{Access, Step};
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
        let items = match value {
            Value::Null(ty) if ty.is_sequence() => {
                return self.fail(span, "Splat of null value", "A null list has no elements.");
            }
            Value::Null(_) => &[],
            Value::Unknown(_) => return Value::UNKNOWN,
            _ => value.items().unwrap_or(std::slice::from_ref(value)),
        };
        let mark = self.errors.len();
        self.charge(items.len(), span);
        let results = Value::tuple(
            items
                .iter()
                .map(|item| self.traverse(item.clone(), base, each, scope)),
        );
        match value {
            _ if self.errors.len() > mark => Value::UNKNOWN,
            Value::List(own) | Value::Set(own) => {
                self.charge_for(value, span);
                let sample = Value::Unknown(own.element_type.clone());
                let element = if items.is_empty() {
                    self.apart(|own| own.traverse(sample, base, each, scope))
                        .0
                        .ty()
                } else {
                    Type::Any
                };
                results
                    .convert(&Type::List(element.into()))
                    .unwrap_or(results)
            }
            _ => results,
        }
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
        (Value::Unknown(ty), _) => return Ok(Value::Unknown(part_type(ty, Some(name)))),
        (Value::Null(_), _) => (
            "Attempt to get attribute from null value",
            "This value is null, so it does not have any attributes.".to_owned(),
        ),
        (Value::Object(_), _) => (
            "Unsupported attribute",
            format!("This object does not have an attribute named \"{name}\"."),
        ),
        (Value::Map(_), _) => (
            "Missing map element",
            format!("This map has no key \"{name}\"."),
        ),
        _ if value.items().is_some() => (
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

fn part_type(ty: &Type, name: Option<&str>) -> Type {
    match ty {
        Type::List(element) | Type::Map(element) => (**element).clone(),
        Type::Object(attributes) => name
            .and_then(|name| attributes.get(name))
            .cloned()
            .unwrap_or(Type::Any),
        _ => Type::Any,
    }
}

/// The key may be a secret, so no error quotes it.
fn index(value: &Value, key: &Value, span: Span) -> Found {
    let invalid = |detail: &str| Diagnostic::new(span, "Invalid index", detail);
    let as_type = |ty| {
        key.convert(ty)
            .map_err(|reason| invalid(&format!("The key is unfit: {reason}.")))
    };
    match (value, key) {
        (Value::Null(_), _) => Err(Diagnostic::new(
            span,
            "Attempt to index null value",
            "This value is null, so it does not have any indices.",
        )),
        (_, Value::Null(_)) => Err(invalid("The key is null.")),
        (Value::Unknown(ty), _) => Ok(Value::Unknown(part_type(ty, key.as_str()))),
        (Value::List(list), Value::Unknown(ty)) if *ty != Type::Any => {
            Ok(Value::Unknown(list.element_type.clone()))
        }
        (_, Value::Unknown(_)) => Ok(Value::UNKNOWN),
        (Value::List(own) | Value::Tuple(own), _) => {
            let position = if let Value::Number(number) = as_type(&Type::Number)? {
                number.to_i64()
            } else {
                None
            };
            let found = position
                .and_then(|position| own.items.get(usize::try_from(position).ok()?))
                .cloned();
            found.ok_or_else(|| {
                invalid(&format!(
                    "The index must be a whole number from 0, and below the length, {}.",
                    own.items.len()
                ))
            })
        }
        (Value::Map(_) | Value::Object(_), _) => {
            let key = as_type(&Type::String)?;
            let key = key.as_str().unwrap_or_default();
            value
                .get(key)
                .cloned()
                .ok_or_else(|| missing(value, key, invalid("No element has this key.")))
        }
        (Value::Set(_), _) => Err(invalid("A set has no indexes. Convert it with tolist.")),
        _ => Err(invalid(&format!("A {} has no elements.", value.kind()))),
    }
}
