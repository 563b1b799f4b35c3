//! Resources as values of CEL.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::traits::{self, Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{
    CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelOptional, CelString,
    CelType, Type,
};
use cel::common::value::{Builtin, BuiltinRef, CowVal, StaticVal, Val};
use krm_core::yaml::{Kind, NodeRef};
use serde_json::Value as Json;

use crate::library::Special;

/// A YAML value as a policy sees it. Keys become strings, and so does a number that JSON lacks.
pub fn to_json(node: NodeRef<'_>) -> Json {
    let text = || Json::from(node.text().unwrap_or_default());
    match node.kind() {
        Kind::Null => Json::Null,
        Kind::Bool => node.as_bool().map_or_else(text, Json::from),
        Kind::Int | Kind::Float => match (node.as_i64(), node.as_f64()) {
            (Some(integer), _) => integer.into(),
            (_, Some(float)) if float.is_finite() => float.into(),
            _ => text(),
        },
        Kind::String => text(),
        Kind::Sequence => node.items().map(to_json).collect(),
        Kind::Mapping => node
            .pairs()
            .filter_map(|(key, value)| Some((key.text()?, to_json(value))))
            .collect(),
    }
}

/// An input of an expression. A clone shares the maps in it.
#[derive(Clone, Debug)]
pub struct Value(pub(crate) Box<dyn Val>);

impl Value {
    /// CEL's `null`.
    pub fn null() -> Self {
        Self(Box::new(CelNull))
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        self.0.downcast_ref::<CelBool>().map(|flag| *flag.inner())
    }

    pub(crate) fn list(items: Vec<Self>) -> Self {
        let items: Vec<_> = items.into_iter().map(|item| item.0).collect();
        Self(Box::new(CelList::from(items)))
    }
}

impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        Self(convert(json))
    }
}

fn convert(json: &Json) -> Box<dyn Val> {
    match json {
        Json::Null => Box::new(CelNull),
        Json::Bool(flag) => Box::new(CelBool::from(*flag)),
        Json::Number(number) => match number.as_i64() {
            Some(integer) => Box::new(CelInt::from(integer)),
            None => Box::new(CelDouble::from(number.as_f64().unwrap_or(f64::NAN))),
        },
        Json::String(text) => Box::new(CelString::from(text.clone())),
        Json::Array(items) => {
            Box::new(CelList::from(items.iter().map(convert).collect::<Vec<_>>()))
        }
        Json::Object(entries) => {
            let entries: HashMap<_, _> = entries
                .iter()
                .map(|(key, value)| (CelMapKey::from(key.clone()), convert(value)))
                .collect();
            Box::new(SharedMap(Arc::new(CelMap::from(entries))))
        }
    }
}

/// The interpreter copies each element that a loop visits, so a loop over resources would copy
/// them whole. A copy of this map is a reference. Loops take its keys in sorted order, so that a
/// message is the same in every run.
#[derive(Clone, Debug)]
struct SharedMap(Arc<CelMap<'static>>);

impl StaticVal for SharedMap {}

impl Val for SharedMap {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        <CelMap<'_> as Val>::cel_type()
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }

    fn as_container(&self) -> Option<&dyn Container> {
        self.0.as_container()
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn into_indexer<'v>(self: Box<Self>) -> Option<Box<dyn Indexer + 'v>>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_iterable<'b, 'v>(&'b self) -> Option<&'b (dyn Iterable + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        self.0.as_sizer()
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        self.0.as_zeroer()
    }

    fn equals(&self, other: &dyn Val) -> bool {
        self.0.equals(other)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }

    fn as_builtin<'b, 'v>(&'b self) -> BuiltinRef<'b, 'v>
    where
        Self: 'v,
    {
        BuiltinRef::Map(&self.0)
    }

    fn into_builtin<'v>(self: Box<Self>) -> Option<Builtin<'v>>
    where
        Self: 'v,
    {
        Some(Builtin::Map(Arc::unwrap_or_clone(self.0)))
    }
}

impl Indexer for SharedMap {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let map: &'b CelMap<'v> = &self.0;
        Indexer::get(map, key)
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        Indexer::get(&*self, key).map(CowVal::into_owned)
    }
}

impl Iterable for SharedMap {
    fn iter<'b, 'v>(&'b self) -> Box<dyn traits::Iterator<'b, 'v> + 'b>
    where
        Self: 'v,
    {
        let mut keys: Vec<_> = self.0.inner().keys().collect();
        keys.sort();
        Box::new(Keys(keys.into_iter()))
    }
}

struct Keys<'b>(std::vec::IntoIter<&'b CelMapKey<'static>>);

impl<'b, 'v> traits::Iterator<'b, 'v> for Keys<'b> {
    fn next(&mut self) -> Option<&'b (dyn Val + 'v)> {
        let key: &'b (dyn Val + 'static) = self.0.next()?.inner();
        Some(key)
    }
}

/// A copy of a result that borrows nothing from the expression or its inputs.
pub(crate) fn detach(value: &dyn Val) -> Box<dyn Val> {
    if let Some(shared) = value.downcast_ref::<SharedMap>() {
        return Box::new(shared.clone());
    }
    if let Some(special) = value.downcast_ref::<Special>() {
        return Box::new(special.clone());
    }
    if let Some(named) = value.downcast_ref::<CelType>() {
        return Box::new(named.clone());
    }
    match value.as_builtin() {
        BuiltinRef::List(list) => {
            let items = list.inner().iter().map(|item| detach(item.as_ref()));
            Box::new(CelList::from(items.collect::<Vec<_>>()))
        }
        BuiltinRef::Map(map) => {
            let entries = map.inner().iter();
            let entries =
                entries.map(|(key, value)| (key.clone().into_static(), detach(value.as_ref())));
            let map = CelMap::from(entries.collect::<HashMap<_, _>>());
            Box::new(SharedMap(Arc::new(map)))
        }
        BuiltinRef::Optional(optional) => Box::new(match optional.inner() {
            Some(inner) => CelOptional::of(detach(inner)),
            None => CelOptional::none(),
        }),
        // What is left is a scalar, or `variables` itself, which has no value outside a field.
        _ => cel::Value::try_from(value)
            .and_then(Box::<dyn Val>::try_from)
            .unwrap_or_else(|_| Box::new(CelNull)),
    }
}
