//! The script, from either form of the config.

use krm_sdk::yaml::{Decoder, Node, NodeRef};
use krm_sdk::{Context, Error, KubeObject, Result};
use serde::Deserialize;

use crate::source::{Origin, Source};

/// Holds the real path of the file that [`script_config`] was given.
const SCRIPT_FILE: &str = "fn.kpt.dev/script-file";

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct StarlarkRun {
    /// The script. It can read every other field of the config, such as `params`.
    #[cfg_attr(test, schemars(with = "String"))]
    source: Option<Node>,
    /// The file that holds the script, from the package's folder.
    source_path: Option<String>,
}

pub(crate) struct Script {
    pub(crate) source: Source,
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
        let source = match (written.source, written.source_path) {
            (Some(_), Some(_)) => {
                return Err(Error::new("give `source` or `sourcePath`, not both").about(config));
            }
            (None, Some(path)) => {
                let source = Source::read(context, path.as_ref());
                source.map_err(|error| error.context("cannot use `sourcePath`").about(config))?
            }
            (field, None) => inline(
                config,
                fields
                    .and_then(|it| it.get("source"))
                    .filter(|_| field.is_some()),
            )?,
        };
        Ok(Self {
            source,
            config: config.clone(),
        })
    }
}

fn inline(config: &KubeObject, field: Option<NodeRef<'_>>) -> Result<Source> {
    let Some(field) = field.filter(|field| field.as_str() != Some("")) else {
        return Err(Error::new("`source` must not be empty"));
    };
    let text = field.as_str().ok_or_else(|| {
        Error::new(format!(
            "`source` must be a string, but is {}",
            field.kind()
        ))
    })?;
    let name = Some(config.name())
        .filter(|name| !name.is_empty())
        .unwrap_or("starlark-function-run");
    // Such a config was made for a file that the user named, so its name is that file's path.
    let origin = match config
        .annotation(SCRIPT_FILE)
        .filter(|_| field.position().is_none())
    {
        Some(real) => Origin::File(real.into()),
        None => Origin::Field(field.to_node()),
    };
    Ok(Source::new(name.to_owned(), text, origin))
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
    if let Ok(real) = std::fs::canonicalize(path) {
        config.set_annotation(SCRIPT_FILE, &real.to_string_lossy())?;
    }
    Ok(config)
}

#[test]
fn the_schema_file_is_current() {
    let rules = krm_sdk::ConfigRules::new().unknown_fields(krm_sdk::UnknownFields::Ignore);
    let schema = krm_sdk::schema::of::<StarlarkRun>(&rules);
    krm_sdk::schema::assert_file_is_current("schema.json", &schema);
}
