//! Sets what Gatekeeper does when a constraint is violated.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items: [{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Owners, metadata: {name: all}}]
//! functionConfig: {apiVersion: v1, kind: ConfigMap, data: {enforcementAction: warn}}
//! ";
//! let function = set_enforcement_action::FUNCTION;
//! let output = krm_sdk::run(&function, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("spec: {enforcementAction: warn}"));
//! ```

use krm_sdk::{
    ConfigRules, Context, Error, Function, KubeObject, Processor, ResourceList, Result, Results,
    Runner, UnknownFields,
};
use serde::Deserialize;

const ACTIONS: [&str; 3] = ["deny", "warn", "dryrun"];

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
    process,
)
.with_list_members();

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    krm_sdk::runner::<SetEnforcementAction>()
        .process(context, list)
        .map_err(|error| error.context("failed to process policies"))
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct SetEnforcementAction {
    /// `deny`, `warn` or `dryrun`.
    enforcement_action: String,
}

impl Runner for SetEnforcementAction {
    fn config_rules() -> ConfigRules {
        ConfigRules::new().unknown_fields(UnknownFields::Deny)
    }

    fn run(
        &self,
        context: &Context,
        items: &mut [KubeObject],
        results: &mut Results,
    ) -> Result<()> {
        let action = &self.enforcement_action;
        if !ACTIONS.contains(&action.as_str()) {
            return Err(Error::new(format!(
                "`enforcementAction` must be `deny`, `warn` or `dryrun`, but is `{action}`"
            )));
        }

        let mut policies = Vec::new();
        for item in items {
            context.check_deadline()?;
            if item.group() == "constraints.gatekeeper.sh" && !item.name().is_empty() {
                item.set_string("spec.enforcementAction", action)?;
                policies.push(item);
            }
        }
        match policies.len() {
            0 => results.warning(format!("Found no policy to set to [{action}]")),
            count => results.info(format!("Number of policies set to [{action}]: {count}")),
        };
        for policy in policies {
            results
                .info(format!("Policy name: [{}]", policy.name()))
                .about(policy);
        }
        Ok(())
    }
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_runner::<SetEnforcementAction>();
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
