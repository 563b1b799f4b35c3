//! The `when` of a step in a Kptfile.

use krm_core::{Context, Error, KubeObject, Result};
use krm_watch::Watch;
use serde_json::{Value as Json, json};

use crate::check::Declared;
use crate::expression::{Expression, Fault, Inputs};
use crate::library::{Dialect, guards};
use crate::types::BOOL;
use crate::{Value, to_json};

/// Evaluates `source` with `items` as its variable `resources`, in the CEL that kpt offers.
pub fn step_condition(context: &Context, source: &str, items: &[KubeObject]) -> Result<bool> {
    let (source, items) = (source.to_owned(), items.to_vec());
    Watch::new("the expression").run(context, move |_stop| {
        let declared = Declared {
            dialect: Dialect::Kpt,
            variables: &[],
        };
        let expression = Expression::compile(&source, declared).map_err(Error::new)?;
        if expression.result_type != BOOL {
            return Err(Error::new(format!(
                "the expression must have the type bool, not {}; to test a field, add `== true`",
                expression.result_type.name()
            )));
        }
        let resources = items.iter().map(resource).collect::<Result<Vec<_>>>()?;
        let resources = Value::list(resources);
        match expression.evaluate(&Inputs(&[("resources", &resources)])) {
            Ok(result) => result
                .as_bool()
                .ok_or_else(|| Error::new("the expression did not give true or false")),
            Err(Fault::Error(message)) => Err(Error::new(message)),
            Err(Fault::TooCostly) => Err(Error::new(guards::TOO_COSTLY)),
        }
    })
}

/// kpt shows its annotations, and fills in the four fields of a resource's identity.
fn resource(item: &KubeObject) -> Result<Value> {
    let mut resource = to_json(item.with_host_annotations()?.root());
    fill_in(&mut resource, "apiVersion", json!(""));
    fill_in(&mut resource, "kind", json!(""));
    fill_in(&mut resource, "metadata", json!({}));
    if let Some(metadata) = resource.get_mut("metadata") {
        fill_in(metadata, "name", json!(""));
        fill_in(metadata, "namespace", json!(""));
    }
    Ok(Value::from(&resource))
}

fn fill_in(map: &mut Json, key: &str, default: Json) {
    if map.is_object() && map[key].is_null() {
        map[key] = default;
    }
}
