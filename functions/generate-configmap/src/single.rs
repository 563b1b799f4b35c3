//! The two forms that make one ConfigMap, with no hash and no marker.

use krm_sdk::generated::{OwnPackage, has_fingerprint, mark_as_adopted};
use krm_sdk::yaml::Node;
use krm_sdk::{
    Code, ConfigMapData, ConfigRules, Context, Error, KubeObject, ResourceList, Result,
    UnknownFields,
};
use serde::Deserialize;

use crate::configmap::{Data, Strings, is_config_map, overlay, sort_data};
use crate::template;

pub(crate) fn minimal(config: &KubeObject, list: &mut ResourceList) -> Result<()> {
    let name = format!("{}-generated", config.name());
    let mut output = KubeObject::new("v1", "ConfigMap", &name);
    output.set_namespace("default")?;
    Data::of(config)?.write_over(&mut output)?;
    place(config, output, &format!("configmap_{name}.yaml"), list)
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct GenConfigMap {
    #[cfg_attr(test, schemars(with = "krm_sdk::schema::Any"))]
    config_map_metadata: Option<Node>,
    params: Strings,
    data: Vec<DataEntry>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
struct DataEntry {
    r#type: String,
    key: String,
    value: String,
}

pub(crate) fn nephio_rules() -> ConfigRules {
    ConfigRules::new()
        .group(None)
        .config_map(ConfigMapData::Refused)
        .ignore_case()
        .unknown_fields(UnknownFields::Ignore)
}

pub(crate) fn nephio(
    context: &Context,
    object: &KubeObject,
    list: &mut ResourceList,
) -> Result<()> {
    let config: GenConfigMap = nephio_rules().bind(context, &mut list.results)?;
    let mut output = KubeObject::new("v1", "ConfigMap", object.name());
    if let Some(metadata) = &config.config_map_metadata {
        copy_metadata(metadata, &mut output)
            .map_err(|error| error.at(object, "configMapMetadata"))?;
    }
    if output.name().is_empty() {
        return Err(
            Error::new("the config needs a `metadata.name` or a `configMapMetadata.name`")
                .about(object),
        );
    }

    let mut data = Data::default();
    for (number, entry) in config.data.iter().enumerate() {
        let path = format!("data[{number}]");
        let fail = |message: String| {
            Error::new(format!("data entry {number}{message}")).at(object, path.as_str())
        };
        if entry.key.is_empty() {
            return Err(fail(", key must not be empty".to_owned()));
        }
        let mut value = entry.value.clone();
        if entry.r#type == "gotmpl" {
            let expanded = template::expand(&value, &config.params, |name| {
                let message = format!(
                    "data entry {number}: `params` has no `{name}`, so it would read `<no value>`; add it, or correct the name"
                );
                list.results
                    .fault(Code::BadValue, message)
                    .at(object, path.as_str());
            });
            value = expanded.map_err(|reason| fail(format!(" generate error: {reason}")))?;
        }
        data.text.insert(entry.key.clone(), value);
    }
    data.write_over(&mut output)?;
    let file = format!("_gen_configmap_{}.yaml", output.name());
    place(object, output, &file, list)
}

fn copy_metadata(metadata: &Node, output: &mut KubeObject) -> Result<()> {
    if !metadata.view().is_mapping() {
        return Err(metadata.view().mismatch("a map").into());
    }
    for (key, value) in metadata
        .view()
        .pairs()
        .filter(|(_, value)| !value.is_null())
    {
        let key = key.text().unwrap_or_default();
        match key.to_lowercase().as_str() {
            "creationtimestamp" => {}
            field @ ("labels" | "annotations") => {
                overlay(output, ["metadata", field], &value.decode()?)?
            }
            "name" | "namespace" if value.text() == Some("") => {}
            field @ ("name" | "namespace") => {
                output.set_string(["metadata", field], value.decode()?)?
            }
            _ => output.root_mut().set_at(["metadata", key], value)?,
        }
    }
    Ok(())
}

fn place(
    config: &KubeObject,
    output: KubeObject,
    file: &str,
    list: &mut ResourceList,
) -> Result<()> {
    if output.name().contains('/') {
        return Err(Error::new(format!(
            "`{}` is not a valid name: it has a slash",
            output.name()
        )));
    }
    let package = OwnPackage::of(config, &list.items);
    let find = |is_it: &dyn Fn(&KubeObject) -> bool| {
        list.items.iter().position(|item| {
            let may_change =
                !item.is_local_config() || output.is_local_config() && item.file() == Some(file);
            is_config_map(item)
                && item.name() == output.name()
                && may_change
                && package.has(item)
                && is_it(item)
        })
    };
    // A later step may have moved it to another namespace.
    let previous = find(&|item| item.namespace() == output.namespace())
        .or_else(|| find(&|item| item.file() == Some(file)));
    list.results
        .info(format!("generated ConfigMap {}", output.name()));
    let may_be_handwritten = previous.map(|at| &list.items[at]).is_some_and(|old| {
        old.file()
            .is_some_and(|own| own.rsplit('/').next() != Some(file))
            && !has_fingerprint(old)
    });
    let position = package.place(&mut list.items, previous, output, file)?;
    if may_be_handwritten {
        let advice = "delete it to have it generated, or give one of the two another name";
        mark_as_adopted(&mut list.items[position], advice);
    }
    sort_data(&mut list.items[position]);
    Ok(())
}
