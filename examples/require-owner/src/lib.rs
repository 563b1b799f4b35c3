//! Gives each resource a label that says who owns it, and refuses unknown owners.

use krm_sdk::{Context, Function, KubeObject, Result, Results, Runner};
use schemars::JsonSchema;
use serde::Deserialize;

pub const FUNCTION: Function = Function::of_runner::<RequireOwner>(krm_sdk::docs!());

#[derive(Deserialize, JsonSchema)]
pub struct RequireOwner {
    /// The owner of a resource that names none.
    owner: String,
    /// The other owners that are allowed.
    #[serde(default)]
    others: Vec<String>,
}

impl Runner for RequireOwner {
    fn run(&self, _: &Context, items: &mut [KubeObject], results: &mut Results) -> Result<()> {
        for item in items.iter_mut().filter(|item| !item.is_local_config()) {
            let Some(owner) = item.label("owner") else {
                item.set_label("owner", &self.owner)?;
                continue;
            };
            if owner != self.owner && !self.others.iter().any(|other| other == owner) {
                let message = format!("unknown owner `{owner}`");
                results.error(message).at(item, "metadata.labels.owner");
            }
        }
        Ok(())
    }
}
