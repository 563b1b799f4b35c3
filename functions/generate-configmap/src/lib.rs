//! Generates ConfigMaps, and keeps the references to them current.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! functionConfig:
//!   apiVersion: fn.kpt.dev/v1alpha1
//!   kind: GenerateConfigMap
//!   metadata: {name: gen}
//!   configMapGenerator: [{name: tides, literals: [LEVEL=low]}]
//! ";
//! let output = krm_sdk::run(&generate_configmap::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("name: tides-6g9d4m7844"));
//! ```

mod candidates;
mod config;
mod configmap;
mod generator;
mod hash;
mod references;
mod single;
mod sources;
mod template;

use krm_sdk::{Context, Error, Function, KubeObject, Need, ResourceList, Result, Results};

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
    process,
)
.needing(&[Need::Files])
.with_list_members();

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    let Some(config) = context.config() else {
        return Err(Error::new(
            "FunctionConfig is missing. Expect `GenerateConfigMap`, `GenConfigMap` or `ConfigMap`",
        ));
    };
    let is_bare = config
        .root()
        .pairs()
        .all(|(key, _)| matches!(key.text(), Some("apiVersion" | "kind" | "metadata")));
    match (config.api_version(), config.kind()) {
            (_, "GenConfigMap") => single::nephio(context, config, list),
            _ if config.name().is_empty() => {
                Err(Error::new("the config needs a `metadata.name`").at(config, "metadata.name"))
            }
            ("v1", "ConfigMap") => single::minimal(config, list),
            _ if is_bare => single::minimal(config, list),
            ("fn.kpt.dev/v1alpha1", "GenerateConfigMap") => generator::run(context, config, list),
            (api_version, kind) => Err(Error::new(format!(
                "unknown FunctionConfig `{api_version} {kind}`; give `fn.kpt.dev/v1alpha1 GenerateConfigMap`, \
                 `GenConfigMap` or `v1 ConfigMap`"
            ))
            .about(config)),
        }
}

/// Points the references among the items at ConfigMaps that were generated elsewhere and copied here.
/// Each comes with the name that its last copy had.
#[doc(hidden)]
pub fn follow_hashed_names(
    context: &Context,
    items: &mut [KubeObject],
    copies: &[(Option<String>, KubeObject)],
    results: &mut Results,
) -> Result<()> {
    if copies.is_empty() {
        return Ok(());
    }
    let mut renames = references::Renames::default();
    for (last_name, copy) in copies {
        for old in last_name
            .as_deref()
            .into_iter()
            .chain([candidates::base_name(copy)])
        {
            renames.add(old, copy.namespace().unwrap_or_default(), copy.name());
        }
    }
    renames.follow(context, items, &[], results)
}

#[test]
fn the_schema_file_is_current() {
    use krm_sdk::schema::{self, by_kind};

    let full = schema::of::<config::GenerateConfigMap>(&generator::rules());
    let nephio = schema::of::<single::GenConfigMap>(&single::nephio_rules());
    let typed = by_kind("GenConfigMap", &nephio, &full).unwrap();
    let schema = by_kind("ConfigMap", &schema::of_data(&[]), &typed).unwrap();
    schema::assert_file_is_current("schema.json", &schema);
}
