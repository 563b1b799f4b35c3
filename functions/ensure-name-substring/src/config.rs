//! The two forms of the config, as one.

use krm_fields::FieldSpec;
use krm_sdk::{ConfigRules, Context, Error, KubeObject, ResourceList, Result};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct EnsureNameSubstring {
    /// The text that every name must have.
    substring: String,
    /// `prepend`, which is the default, or `append`.
    edit_mode: String,
    /// Further fields that hold a name.
    additional_name_fields: Vec<FieldSpec>,
    /// The older name of `additionalNameFields`.
    field_specs: Vec<FieldSpec>,
}

pub(crate) struct Config {
    substring: String,
    appends: bool,
    pub(crate) specs: Vec<FieldSpec>,
}

impl Config {
    pub(crate) fn read(context: &Context, list: &mut ResourceList) -> Result<Self> {
        let written = match &list.function_config {
            Some(config) if config.is("", "ConfigMap") => from_config_map(config, context)?,
            _ => ConfigRules::new()
                .required("FunctionConfig is missing. Expect `ConfigMap` or `EnsureNameSubstring`")
                .bind(context, &mut list.results)?,
        };
        let appends = match written.edit_mode.as_str() {
            "" | "prepend" => false,
            "append" => true,
            other => {
                return Err(Error::new(format!(
                    "unknown editMode: {other}, only prepend and append are allowed"
                )));
            }
        };
        if written.substring.is_empty() {
            return Err(Error::new("substring must not be empty"));
        }
        let specs = FieldSpec::from_either(
            "additionalNameFields",
            &written.additional_name_fields,
            &written.field_specs,
        )?
        .to_vec();
        Ok(Self {
            substring: written.substring,
            appends,
            specs,
        })
    }

    /// The text with the substring added, unless it has it.
    pub(crate) fn with_substring(&self, text: &str) -> Option<String> {
        let parts = if self.appends {
            [text, &self.substring]
        } else {
            [&self.substring, text]
        };
        (!text.contains(&self.substring)).then(|| parts.concat())
    }
}

fn from_config_map(config: &KubeObject, context: &Context) -> Result<EnsureNameSubstring> {
    match context.config_data()?[..] {
        [(mode, _)] => Ok(EnsureNameSubstring {
            substring: config.get(["data", mode])?.unwrap_or_default(),
            edit_mode: mode.to_owned(),
            ..EnsureNameSubstring::default()
        }),
        ref all => Err(Error::new(format!(
            "only 1 entry is allowed in the ConfigMap, but got: {}",
            all.len()
        ))
        .at(config, "data")),
    }
}

#[test]
fn the_schema_file_is_current() {
    use krm_sdk::schema;

    let config_map = schema::of_data(&[
        ("prepend", "The text to put before each name."),
        ("append", "The text to put after each name."),
    ]);
    let typed = schema::of::<EnsureNameSubstring>(
        &ConfigRules::new().config_map(krm_sdk::ConfigMapData::Refused),
    );
    let schema = schema::by_kind("ConfigMap", &config_map, &typed).unwrap();
    schema::assert_file_is_current("schema.json", &schema);
}
