//! Converting a value to a type.

use std::sync::Arc;

use super::{Number, Type, Value, unify};
use crate::limits::MAX_WEIGHT;

const TOO_LARGE: &str = "the converted value is too large";

/// Whether a conversion failed for the limit on sizes, which no program may catch.
pub(crate) fn is_too_large(reason: &str) -> bool {
    reason.ends_with(TOO_LARGE)
}

impl Type {
    /// Whether some value of this type converts to another.
    pub(crate) fn converts_to(&self, target: &Self) -> bool {
        let each_converts =
            |element: &Self| self.parts().iter().all(|part| part.converts_to(element));
        match (self, target) {
            (Self::Any, _) | (_, Self::Any) => true,
            (Self::String, other) | (other, Self::String) => other.is_primitive(),
            (_, Self::List(element) | Self::Set(element)) => {
                self.is_sequence() && each_converts(element)
            }
            (_, Self::Map(element)) => self.is_keyed() && each_converts(element),
            _ if self.has_layout_of(target) => self
                .parts()
                .iter()
                .zip(&target.parts())
                .all(|(own, other)| own.converts_to(other)),
            _ => self == target,
        }
    }

    /// This type, with what it leaves open taken from one that converts to it.
    fn completed_by(&self, own: &Self) -> Self {
        let element = |target: &Self| {
            Arc::new(target.completed_by(&unify(&own.parts()).unwrap_or(Self::Any)))
        };
        let by_position = || {
            self.parts()
                .into_iter()
                .zip(own.parts())
                .map(|(part, own)| part.completed_by(&own))
        };
        match self {
            Self::Any => own.clone(),
            _ if *own == Self::Any || own == self => self.clone(),
            Self::List(target) => Self::List(element(target)),
            Self::Set(target) => Self::Set(element(target)),
            Self::Map(target) => Self::Map(element(target)),
            Self::Tuple(_) if self.has_layout_of(own) => Self::Tuple(by_position().collect()),
            Self::Object(attributes) if self.has_layout_of(own) => Self::Object(Arc::new(
                attributes.keys().cloned().zip(by_position()).collect(),
            )),
            _ => self.clone(),
        }
    }
}

impl Value {
    /// The value as one of a type. An error never quotes the value.
    pub fn convert(&self, target: &Type) -> Result<Self, String> {
        let unfit = || format!("{target} is required, but this is {}", self.kind());
        let is_met = |own: &Type, element: &Type| *element == Type::Any || own == element;
        Ok(match (self, target) {
            (_, Type::Any)
            | (Self::Bool(_), Type::Bool)
            | (Self::Number(_), Type::Number)
            | (Self::String(_), Type::String) => self.clone(),
            (Self::Null(own) | Self::Unknown(own, _), _) if !own.converts_to(target) => {
                return Err(unfit());
            }
            (Self::Null(own), _) => Self::Null(target.completed_by(own)),
            (Self::Unknown(own, _), _) => self.unknown_as(target.completed_by(own)),
            (Self::List(own), Type::List(element)) | (Self::Set(own), Type::Set(element))
                if is_met(&own.element_type, element) =>
            {
                self.clone()
            }
            (Self::Map(own), Type::Map(element)) if is_met(&own.element_type, element) => {
                self.clone()
            }
            // An empty one has no element that would fail.
            (Self::List(_) | Self::Set(_) | Self::Map(_), _) if !self.ty().converts_to(target) => {
                return Err(unfit());
            }
            // The unknown elements may turn out equal to others, so the list has no length yet.
            (Self::Set(own), Type::List(_)) if own.items.len() > 1 && !self.is_wholly_known() => {
                Self::unknown(target.completed_by(&self.ty()))
            }
            (Self::Bool(truth), Type::String) => truth.to_string().into(),
            (Self::Number(number), Type::String) => number.to_string().into(),
            (Self::String(text), Type::Number) => Number::parse(text)?.into(),
            (Self::String(text), Type::Bool) => match &**text {
                "true" | "1" => true.into(),
                "false" | "0" => false.into(),
                _ => {
                    return Err(
                        "a bool is required; only \"true\" and \"false\" convert to one".to_owned(),
                    );
                }
            },
            (_, Type::List(element) | Type::Set(element)) if self.items().is_some() => {
                let own = if let Self::List(own) | Self::Set(own) = self {
                    &own.element_type
                } else {
                    &Type::Any
                };
                let (element, items) = convert_all(self.children(), own, element, false)?;
                if matches!(target, Type::Set(_)) {
                    Self::set(element, items)
                } else {
                    Self::list(element, items)
                }
            }
            (Self::Map(own) | Self::Object(own), Type::Map(element)) => {
                let (element, values) =
                    convert_all(self.children(), &own.element_type, element, true)?;
                Self::map(element, own.entries.keys().cloned().zip(values))
            }
            (Self::Tuple(own), Type::Tuple(types)) if own.items.len() == types.len() => {
                let pairs = own.items.iter().zip(types.iter());
                let converted = pairs.map(|(item, ty)| item.convert(ty));
                Self::tuple(converted.collect::<Result<Vec<_>, _>>()?)
            }
            (Self::Object(own), Type::Object(types)) if own.entries.keys().eq(types.keys()) => {
                let converted = own
                    .entries
                    .iter()
                    .zip(types.values())
                    .map(|((key, value), ty)| Ok((key.clone(), value.convert(ty)?)));
                Self::object(converted.collect::<Result<Vec<_>, String>>()?)
            }
            _ => return Err(unfit()),
        })
    }
}

/// The elements of a collection, and their one type. `own` is the type that an empty one keeps if `target` names none.
fn convert_all<'a>(
    values: impl Iterator<Item = &'a Value> + Clone,
    own: &Type,
    target: &Type,
    allows_untyped_null: bool,
) -> Result<(Type, Vec<Value>), String> {
    const MIXED: &str = "all elements must have one type";
    let unified = match target {
        Type::Any if *own == Type::Any => {
            unify(&values.clone().map(Value::ty).collect::<Vec<_>>()).ok_or(MIXED)?
        }
        Type::Any => own.clone(),
        _ => target.clone(),
    };
    // Each null takes on the whole type, so the result can be far larger than the values.
    let (mut converted, mut weight) = (Vec::new(), 0_usize);
    for value in values {
        let value = value
            .convert(&unified)
            .map_err(|reason| format!("an element is unfit: {reason}"))?;
        weight = weight.saturating_add(value.weight());
        if weight > MAX_WEIGHT {
            return Err(TOO_LARGE.to_owned());
        }
        converted.push(value);
    }
    if unified.is_primitive() {
        return Ok((unified, converted));
    }
    // Where the type leaves something open, the values must agree on it.
    let is_open =
        |value: &Value| *value == Value::UNKNOWN || allows_untyped_null && *value == Value::NULL;
    let mut types = converted
        .iter()
        .filter(|value| !is_open(value) && (unified == Type::Any || !value.is_null()))
        .map(|value| value.ty());
    let element = types.next().unwrap_or_else(|| unified.clone());
    if !types.all(|other| other == element) {
        return Err(MIXED.to_owned());
    }
    if converted.len().saturating_mul(element.weight()) > MAX_WEIGHT {
        return Err(TOO_LARGE.to_owned());
    }
    for value in &mut converted {
        if let Value::Null(ty) | Value::Unknown(ty, _) = value {
            *ty = element.clone();
        }
    }
    Ok((element, converted))
}
