//! Edits of JSON that pass over a value of the wrong shape, which a cluster would refuse anyway.

use serde_json::{Map, Value as Json};

/// Sets a field, if `map` is a map.
pub(crate) fn set(map: &mut Json, key: &str, value: impl Into<Json>) {
    if let Some(fields) = map.as_object_mut() {
        fields.insert(key.to_owned(), value.into());
    }
}

/// Sets a field that is absent.
pub(crate) fn fill(map: &mut Json, key: &str, value: impl Into<Json>) {
    if map.get(key).is_none() {
        set(map, key, value);
    }
}

/// Sets a field that is absent, below maps that may be absent too.
pub(crate) fn fill_at(map: &mut Json, path: &[&str], value: impl Into<Json>) {
    match path {
        [] => {}
        [key] => fill(map, key, value),
        [key, rest @ ..] => {
            fill(map, key, Map::new());
            if let Some(inner) = map.get_mut(key) {
                fill_at(inner, rest, value);
            }
        }
    }
}

/// Adds an element to a list that may be absent.
pub(crate) fn append(map: &mut Json, key: &str, element: Json) {
    fill(map, key, Json::Array(Vec::new()));
    if let Some(Json::Array(list)) = map.get_mut(key) {
        list.push(element);
    }
}

pub(crate) fn remove(map: &mut Json, key: &str) -> Option<Json> {
    map.as_object_mut()?.remove(key)
}

pub(crate) fn elements(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn elements_mut<'a>(map: &'a mut Json, key: &str) -> &'a mut [Json] {
    match map.get_mut(key) {
        Some(Json::Array(list)) => list,
        _ => &mut [],
    }
}

pub(crate) fn entries(map: &Json) -> impl Iterator<Item = (&String, &Json)> {
    map.as_object().into_iter().flatten()
}
