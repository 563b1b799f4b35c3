//! Lists and maps as `format` prints them in Kubernetes.

use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelNull, CelString};
use cel::common::value::{BuiltinRef, CowVal, Val};

use super::arguments::as_list;
use super::{Definition, function};

pub(super) const FUNCTIONS: &[Definition] = &[function("@printCollections", 1, |args| {
    let mut values: Vec<Box<dyn Val + '_>> = Vec::new();
    for value in as_list(&args[0])? {
        values.push(match print_collection(value.as_ref()) {
            Some(text) => Box::new(CelString::from(text)),
            None => value.clone(),
        });
    }
    Ok(CowVal::owned(CelList::from(values)))
})];

/// `None` for any other value, and for a collection that holds a type which JSON lacks.
fn print_collection(value: &dyn Val) -> Option<String> {
    let mut parts = Vec::new();
    match value.as_builtin() {
        BuiltinRef::List(list) => {
            for element in list.inner() {
                parts.push(print_element(element.as_ref())?);
            }
            Some(format!("[{}]", parts.join(", ")))
        }
        BuiltinRef::Map(map) => {
            for (key, element) in map.inner() {
                let (key, element) = (
                    print_element(key.inner())?,
                    print_element(element.as_ref())?,
                );
                parts.push(format!("{key}:{element}"));
            }
            parts.sort();
            Some(format!("{{{}}}", parts.join(", ")))
        }
        _ => None,
    }
}

fn print_element(value: &dyn Val) -> Option<String> {
    if let Some(text) = value.downcast_ref::<CelString<'_>>() {
        Some(krm_gocompat::quote(text.inner()))
    } else if let Some(integer) = value.downcast_ref::<CelInt>() {
        Some(integer.inner().to_string())
    } else if let Some(float) = value.downcast_ref::<CelDouble>() {
        Some(format!("{:.6}", float.inner()))
    } else if let Some(flag) = value.downcast_ref::<CelBool>() {
        Some(flag.inner().to_string())
    } else if value.downcast_ref::<CelNull>().is_some() {
        Some("null".to_owned())
    } else {
        print_collection(value)
    }
}
