//! The script, from either form of the config.

use krm_sdk::yaml::{Decoder, Node};
use krm_sdk::{Context, Error, KubeObject, Result};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct StarlarkRun {
    /// The script. It can read every other field of the config, such as `params`.
    #[cfg_attr(test, schemars(with = "String"))]
    source: Option<Node>,
}

pub(crate) struct Script {
    pub(crate) name: String,
    pub(crate) source: String,
    pub(crate) config: KubeObject,
}

impl Script {
    pub(crate) fn of(context: &Context) -> Result<Self> {
        let Some(config) = context.config() else {
            return Err(Error::new(
                "FunctionConfig is missing. Expect `ConfigMap` or `StarlarkRun`",
            ));
        };
        let fields = match (config.group(), config.kind()) {
            ("fn.kpt.dev", "StarlarkRun") => Some(config.root()),
            ("", "ConfigMap") => config.at("data"),
            (_, kind) => {
                return Err(Error::new(format!(
                    "`functionConfig` must be either `v1 ConfigMap` or `fn.kpt.dev/v1alpha1 StarlarkRun`, but is `{} {kind}`",
                    config.api_version()
                )));
            }
        };
        let written: StarlarkRun = match fields.filter(|fields| fields.is_mapping()) {
            Some(fields) => Decoder::new().skip_nulls().decode(fields)?,
            None => StarlarkRun::default(),
        };
        let source = match written.source.as_ref().map(Node::view) {
            Some(source) => source.as_str().ok_or_else(|| {
                Error::new(format!(
                    "`source` must be a string, but is {}",
                    source.kind()
                ))
            })?,
            None => "",
        };
        if source.is_empty() {
            return Err(Error::new("`source` must not be empty"));
        }
        let name = Some(config.name())
            .filter(|name| !name.is_empty())
            .unwrap_or("starlark-function-run");
        let source = source
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        Ok(Self {
            name: name.to_owned(),
            source,
            config: config.clone(),
        })
    }
}

/// The config for a script in a file. The arguments are both its `params` and its `data`, so that a script written for
/// either form finds them.
pub fn script_config(
    path: &str,
    source: &str,
    arguments: &[(String, String)],
) -> Result<KubeObject> {
    let mut config = KubeObject::new("fn.kpt.dev/v1alpha1", "StarlarkRun", path);
    for field in ["params", "data"] {
        let map = config.root_mut().make_at(field)?.make_mapping()?;
        arguments
            .iter()
            .for_each(|(key, value)| map.insert(key, value));
    }
    config.set_string("source", source)?;
    Ok(config)
}

#[test]
fn the_schema_file_is_current() {
    let rules = krm_sdk::ConfigRules::new().unknown_fields(krm_sdk::UnknownFields::Ignore);
    let schema = krm_sdk::schema::of::<StarlarkRun>(&rules);
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
