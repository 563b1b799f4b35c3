//! Types, and the one that several can all convert to.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::{NODE_WEIGHT, Text, Value};
use crate::limits::{MAX_DEPTH, MAX_WEIGHT};

/// The type of a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// No type yet.
    Any,
    /// `true` or `false`.
    Bool,
    /// A number.
    Number,
    /// A string.
    String,
    /// A list of this type.
    List(Arc<Type>),
    /// A set of this type.
    Set(Arc<Type>),
    /// A map of this type.
    Map(Arc<Type>),
    /// A tuple of these types.
    Tuple(Arc<[Type]>),
    /// An object with these attributes.
    Object(Arc<BTreeMap<Text, Type>>),
}

impl Type {
    /// Whether it is bool, number or string.
    pub(crate) fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// Whether it is a list, a set or a tuple.
    pub(crate) fn is_sequence(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_) | Self::Tuple(_))
    }

    /// Whether it is a list, a set or a map, whose length is not a part of the type.
    pub(crate) fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_) | Self::Map(_))
    }

    /// Whether it is [`Type::Any`], or has that somewhere inside.
    pub(super) fn is_open(&self) -> bool {
        *self == Self::Any || self.parts().iter().any(Self::is_open)
    }

    /// Whether it is a map or an object.
    pub(crate) fn is_keyed(&self) -> bool {
        matches!(self, Self::Map(_) | Self::Object(_))
    }

    /// The types of what it holds.
    pub(crate) fn parts(&self) -> Vec<Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => {
                vec![(**element).clone()]
            }
            Self::Tuple(elements) => elements.to_vec(),
            Self::Object(attributes) => attributes.values().cloned().collect(),
            _ => Vec::new(),
        }
    }

    /// What its parts add to the weight of a value. Shared parts can make a type huge, so the walk ends past the limit.
    pub(super) fn weight(&self) -> usize {
        let mut weight = 0;
        if self.weigh(&mut weight, 0) {
            weight
        } else {
            MAX_WEIGHT + 1
        }
    }

    /// Whether it is within the limits.
    fn weigh(&self, weight: &mut usize, depth: usize) -> bool {
        let mut add = |key: &str, part: &Self| {
            *weight += NODE_WEIGHT + key.len();
            *weight <= MAX_WEIGHT && depth < MAX_DEPTH && part.weigh(weight, depth + 1)
        };
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => add("", element),
            Self::Tuple(elements) => elements.iter().all(|element| add("", element)),
            Self::Object(attributes) => attributes
                .iter()
                .all(|(key, attribute)| add(key, attribute)),
            _ => true,
        }
    }

    /// Whether both are tuples of one length, or objects with the same keys.
    pub(super) fn has_layout_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Tuple(a), Self::Tuple(b)) => a.len() == b.len(),
            (Self::Object(a), Self::Object(b)) => a.keys().eq(b.keys()),
            _ => false,
        }
    }
}

/// `list of string`, or only `tuple` or `object`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any type"),
            Self::Bool => f.write_str("bool"),
            Self::Number => f.write_str("number"),
            Self::String => f.write_str("string"),
            Self::List(element) => write!(f, "list of {element}"),
            Self::Set(element) => write!(f, "set of {element}"),
            Self::Map(element) => write!(f, "map of {element}"),
            Self::Tuple(_) => f.write_str("tuple"),
            Self::Object(_) => f.write_str("object"),
        }
    }
}

impl Value {
    /// Its type, but without the parts of a known tuple or object, which would take a walk.
    pub fn kind(&self) -> Type {
        match self {
            Self::Tuple(_) => Type::Tuple([].into()),
            Self::Object(_) => Type::Object(Arc::default()),
            _ => self.ty(),
        }
    }

    /// Its type. For a tuple or an object this walks all of it.
    pub fn ty(&self) -> Type {
        match self {
            Self::Null(ty) | Self::Unknown(ty, _) => ty.clone(),
            Self::Bool(_) => Type::Bool,
            Self::Number(_) => Type::Number,
            Self::String(_) => Type::String,
            Self::List(list) => Type::List(list.element_type.clone().into()),
            Self::Set(set) => Type::Set(set.element_type.clone().into()),
            Self::Map(map) => Type::Map(map.element_type.clone().into()),
            Self::Tuple(tuple) => Type::Tuple(tuple.items.iter().map(Self::ty).collect()),
            Self::Object(object) => {
                let types = object.entries.values().map(Self::ty);
                Type::Object(Arc::new(
                    object.entries.keys().cloned().zip(types).collect(),
                ))
            }
        }
    }
}

/// The type that values of all these types convert to, if there is one. For none it is [`Type::Any`].
pub(crate) fn unify(types: &[Type]) -> Option<Type> {
    let typed: Vec<&Type> = types.iter().filter(|ty| **ty != Type::Any).collect();
    let Some(&first) = typed.first() else {
        return Some(Type::Any);
    };
    let all = |test: &dyn Fn(&Type) -> bool| typed.iter().all(|ty| test(ty));
    let any = |test: &dyn Fn(&Type) -> bool| typed.iter().any(|ty| test(ty));
    if all(&Type::is_primitive) && any(&|ty| *ty == Type::String) {
        return Some(Type::String);
    } else if first.is_primitive() && all(&|ty| ty == first) {
        return Some(first.clone());
    } else if typed.len() < types.len() {
        // What has no type yet leaves the whole open, unless an object meets a tuple.
        let clashes =
            any(&|ty| matches!(ty, Type::Object(_))) && any(&|ty| matches!(ty, Type::Tuple(_)));
        return (!clashes).then_some(Type::Any);
    } else if !all(&Type::is_sequence) && !all(&Type::is_keyed) {
        return None;
    } else if all(&|ty| ty == first) {
        return Some(first.clone());
    }

    let parts: Vec<Vec<Type>> = typed.iter().map(|ty| ty.parts()).collect();
    if all(&|ty| ty.has_layout_of(first)) {
        let columns = (0..parts[0].len())
            .map(|at| unify(&parts.iter().map(|own| own[at].clone()).collect::<Vec<_>>()));
        let columns = columns.collect::<Option<Vec<_>>>()?;
        return Some(match first {
            Type::Object(attributes) => {
                Type::Object(Arc::new(attributes.keys().cloned().zip(columns).collect()))
            }
            _ => Type::Tuple(columns.into()),
        });
    }
    let is_set = |ty: &Type| matches!(ty, Type::Set(_));
    if any(&is_set) && !any(&|ty| matches!(ty, Type::List(_))) {
        let of_sets: Vec<Type> = typed
            .iter()
            .filter(|ty| is_set(ty))
            .flat_map(|ty| ty.parts())
            .collect();
        return Some(Type::Set(unify(&of_sets)?.into()))
            .filter(|set| all(&|ty| ty.converts_to(set)));
    }
    let element = Arc::new(unify(&parts.concat())?);
    // A tuple can become a list only if its own elements settle on a type, or none of them has one.
    let is_unsettled = |own: &[Type]| {
        own.iter().any(|part| *part != Type::Any) && unify(own).is_none_or(|ty| ty == Type::Any)
    };
    if *element == Type::Any && any(&|ty| matches!(ty, Type::Tuple(own) if is_unsettled(own))) {
        return None;
    }
    Some(if first.is_keyed() {
        Type::Map(element)
    } else {
        Type::List(element)
    })
}
