//! The three forms of the config, as one.

use krm_fields::FieldSpec;
use krm_sdk::{ConfigRules, Context, Error, KubeObject, Result, Results, Runner};
use serde::Deserialize;

use crate::sites::Rules;

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct SetNamespace {
    /// The namespace to move to.
    namespace: String,
    /// Only the package context has it.
    name: String,
    /// Moves only what is in this namespace.
    namespace_matcher: String,
    /// Further fields that hold a namespace.
    additional_namespace_fields: Vec<FieldSpec>,
    /// The older name of `additionalNamespaceFields`.
    field_specs: Vec<FieldSpec>,
}

impl Runner for SetNamespace {
    fn config_rules() -> ConfigRules {
        ConfigRules::new()
            .kinds(&["SetNamespace", "SetNamespaceConfig"])
            .version("v1alpha1")
            .wrong_kind_message(wrong_kind)
    }

    fn run(
        &self,
        context: &Context,
        items: &mut [KubeObject],
        results: &mut Results,
    ) -> Result<()> {
        crate::move_all(self, context, items, results)
    }
}

pub(crate) struct Config {
    pub(crate) namespace: String,
    pub(crate) matcher: Option<String>,
    pub(crate) specs: Vec<FieldSpec>,
}

impl Config {
    pub(crate) fn of(
        written: &SetNamespace,
        context: &Context,
        rules: &Rules,
        results: &mut Results,
    ) -> Result<Self> {
        // An empty ConfigMap gets the more helpful error below.
        let Some(config) = context.raw_config() else {
            return Err(Error::new(format!(
                "FunctionConfig is missing. Expect {EXPECTED}"
            )));
        };
        let (field, namespace) = match config.kind() {
            _ if config.is_package_context() && written.namespace.is_empty() => {
                ("data.name", &written.name)
            }
            "ConfigMap" => ("data.namespace", &written.namespace),
            _ => ("namespace", &written.namespace),
        };
        if namespace.is_empty() {
            return Err(Error::new(format!("`{field}` should not be empty")).at(config, field));
        }
        let mut matcher =
            Some(written.namespace_matcher.clone()).filter(|matcher| !matcher.is_empty());
        if matcher.take_if(|_| !rules.is_current()).is_some() {
            results
                .warning("`namespaceMatcher` has no effect before v0.4, so every namespace changes")
                .about(config);
        }
        if matcher.is_some() && context.tag_is_in("v0.4.1") {
            let message = "the Go set-namespace v0.4.1 has no `namespaceMatcher`, so kpt would move everything with that image; \
                           this run moves only what matches";
            results.warning(message).about(config);
        }
        let specs = &written.additional_namespace_fields;
        let specs =
            FieldSpec::from_either("additionalNamespaceFields", specs, &written.field_specs);
        Ok(Self {
            namespace: namespace.clone(),
            matcher,
            specs: specs.map_err(|error| error.about(config))?.to_vec(),
        })
    }
}

const EXPECTED: &str = "`ConfigMap.v1` or `SetNamespace.v1alpha1.fn.kpt.dev`";

fn wrong_kind(config: &KubeObject) -> String {
    format!(
        "unknown functionConfig Kind={} ApiVersion={}, expect {EXPECTED}",
        config.kind(),
        config.api_version()
    )
}

#[test]
fn the_schema_file_is_current() {
    let schema = krm_sdk::schema::of_runner::<SetNamespace>();
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
