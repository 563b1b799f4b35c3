//! `data.inventory`: every item, for policies that compare one resource with others.

use std::cell::OnceCell;

use krm_rego::Value;
use krm_sdk::KubeObject;
use serde_json::json;

use crate::review::{namespace_of, to_json};

/// It is built only if a template reads it, and all templates share it.
pub(crate) struct Inventory<'a> {
    items: &'a [KubeObject],
    data: OnceCell<Value>,
}

impl<'a> Inventory<'a> {
    pub(crate) fn of(items: &'a [KubeObject]) -> Self {
        Self {
            items,
            data: OnceCell::new(),
        }
    }

    /// The value of `data`.
    pub(super) fn data(&self) -> Value {
        let build = || {
            let mut inventory = json!({});
            for item in self.items {
                let scope = match namespace_of(item) {
                    Some(namespace) => &mut inventory["namespace"][namespace],
                    None => &mut inventory["cluster"],
                };
                scope[item.api_version()][item.kind()][item.name()] = to_json(item);
            }
            Value::object([("inventory", super::from_json(&inventory))])
        };
        self.data.get_or_init(build).clone()
    }
}
