//! Reading YAML as kubectl does. It follows YAML 1.1, where our own tree follows 1.2.

use krm_core::yaml::{Kind, NodeRef};
use serde_json::{Map, Value as Json};

/// Up to here a float holds every whole number.
const EXACT_FLOATS: f64 = 9_007_199_254_740_992.0;

/// The JSON that kubectl sends for a value. An unquoted `yes` or `off` is a boolean, even as a key.
pub fn as_sent(node: NodeRef<'_>) -> Json {
    let text = || Json::from(node.text().unwrap_or_default());
    match node.kind() {
        Kind::Null => Json::Null,
        Kind::Bool | Kind::String => node.as_yaml_1_1_bool().map_or_else(text, Json::from),
        Kind::Int | Kind::Float => number(node).unwrap_or_else(text),
        Kind::Sequence => node.items().map(as_sent).collect(),
        Kind::Mapping => {
            let mut fields = Map::new();
            for (key, value) in node.pairs() {
                let flag = key.as_yaml_1_1_bool().map(|flag| flag.to_string());
                if let Some(name) = flag.or_else(|| key.text().map(str::to_owned)) {
                    fields.insert(name, as_sent(value));
                }
            }
            Json::Object(fields)
        }
    }
}

/// Go writes `2.0` as `2`, so it arrives as an integer. JSON has no infinity.
fn number(node: NodeRef<'_>) -> Option<Json> {
    if let Some(integer) = node.as_i64() {
        return Some(integer.into());
    }
    let float = node.as_f64().filter(|float| float.is_finite())?;
    if float.fract() == 0.0 && float.abs() < EXACT_FLOATS {
        return Some((float as i64).into());
    }
    Some(float.into())
}
