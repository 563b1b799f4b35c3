//! Copies a value from one field to others: kustomize's `replacements` as a function.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items: [{kind: Kiln, spec: {zone: a}}]
//! functionConfig:
//!   apiVersion: fn.kpt.dev/v1alpha1
//!   kind: ApplyReplacements
//!   replacements: [{sourceValue: b, targets: [{select: {kind: Kiln}, fieldPaths: [spec.zone]}]}]
//! ";
//! let output = krm_sdk::run(&apply_replacements::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("{zone: b}"));
//! ```

mod config;
mod labels;
mod source;
mod target;
mod write;

use krm_fields::types::FieldTypes;
use krm_sdk::query::Identities;
use krm_sdk::{
    ConfigMapData, ConfigRules, Context, Error, Function, KubeObject, Result, Results, Runner,
};

use crate::config::{ApplyReplacements, OnMissingTarget};
use crate::labels::LabelIndex;
use crate::write::Writer;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::of_runner::<ApplyReplacements>(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
)
.with_list_members();

/// The state of one call.
struct Run<'a> {
    context: &'a Context,
    items: &'a mut [KubeObject],
    identities: Identities,
    labels: LabelIndex,
    types: FieldTypes,
    results: &'a mut Results,
    /// v0.1.0 and v0.1.1 wrap an old kustomize, and published packages depend on its rules.
    is_legacy: bool,
    skips_missing_targets: bool,
    writer: Writer,
}

impl Runner for ApplyReplacements {
    fn config_rules() -> ConfigRules {
        let wrong_kind = |config: &KubeObject| {
            format!(
                "received functionConfig of kind {} and apiVersion {}, only functionConfig of kind ApplyReplacements \
                 and apiVersion fn.kpt.dev/v1alpha1 is supported",
                config.kind(),
                config.api_version()
            )
        };
        ConfigRules::new()
            .version("v1alpha1")
            .config_map(ConfigMapData::Refused)
            .ignore_case()
            .required("FunctionConfig is missing. Expect `ApplyReplacements`")
            .wrong_kind_message(wrong_kind)
            .invalid_prefix("unable to convert functionConfig to replacements")
    }

    fn run(
        &self,
        context: &Context,
        items: &mut [KubeObject],
        results: &mut Results,
    ) -> Result<()> {
        let is_legacy = context.tag_is_in("v0.1.0") || context.tag_is_in("v0.1.1");
        let mut run = Run {
            context,
            identities: Identities::of(items),
            labels: LabelIndex::default(),
            types: FieldTypes::of(items),
            items,
            results,
            is_legacy,
            skips_missing_targets: self
                .on_missing_target
                .map_or(is_legacy, |policy| policy == OnMissingTarget::Warn),
            writer: Writer::new(is_legacy),
        };
        let mut later_targets = self
            .replacements
            .iter()
            .flat_map(|each| each.targets.iter().flatten());
        for (number, replacement) in self.replacements.iter().enumerate() {
            context.check_deadline()?;
            let label = format!("replacements[{number}]");
            let value = run
                .read_value(replacement)
                .map_err(|error| within(error, &label, context))?;
            for (number, target) in replacement.targets.iter().flatten().enumerate() {
                let label = format!("{label}.targets[{number}]");
                later_targets.next();
                if !target.options.delimiter.is_empty() {
                    run.writer.later_additions = later_targets
                        .clone()
                        .filter(|later| later.adds_beside(target))
                        .count();
                }
                run.write_target(target, &value, &label)
                    .map_err(|error| within(error, &label, context))?;
            }
        }
        Ok(())
    }
}

/// Says which part of the config failed. An error that is about no item points at that part.
fn within(error: Error, label: &str, context: &Context) -> Error {
    let error = error.note(format_args!("in {label}"));
    match context.config() {
        Some(config) if error.finding().resource_ref.is_none() => error.at(config, label),
        _ => error,
    }
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_runner::<ApplyReplacements>();
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
