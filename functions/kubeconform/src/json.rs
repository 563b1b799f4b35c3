//! YAML as the JSON that an API server would get.

use krm_sdk::yaml::{Kind, NodeRef, Step};
use serde_json::{Map, Value};

use crate::fault::{COMPLEX_KEY, Fault};
use crate::kubectl;
use crate::number::Number;

/// Fails at the first thing that JSON cannot hold.
pub(crate) fn convert(value: NodeRef<'_>) -> Result<Value, Fault> {
    Ok(match kubectl::kind(value) {
        Kind::Null => Value::Null,
        Kind::Bool => value.as_yaml_1_1_bool().into(),
        Kind::String => value.text().into(),
        Kind::Int | Kind::Float => Number::of(value)
            .and_then(Number::to_json)
            .ok_or_else(|| Fault::here("a number must be finite"))?
            .into(),
        Kind::Sequence => {
            let items = value.items().enumerate();
            let items = items.map(|(index, item)| {
                convert(item).map_err(|fault| fault.under(Step::Index(index)))
            });
            Value::Array(items.collect::<Result<_, _>>()?)
        }
        Kind::Mapping => {
            let mut fields = Map::new();
            for (key, value) in value.pairs() {
                let key = kubectl::key_name(key).ok_or_else(|| Fault::here(COMPLEX_KEY))?;
                fields.insert(
                    key.to_owned(),
                    convert(value).map_err(|fault| fault.under(key.into()))?,
                );
            }
            fields.into()
        }
    })
}
