//! The full form: kustomize's generator, made safe to run on its own output.

use std::collections::HashSet;

use krm_sdk::annotations::{GENERATED_BY, LOCAL_CONFIG};
use krm_sdk::generated::{Outputs, OwnPackage, has_fingerprint, mark_hash_as_checked};
use krm_sdk::{
    Code, ConfigMapData, ConfigRules, Context, Error, KubeObject, ResourceList, Result,
    UnknownFields,
};

use crate::candidates::{Candidate, Candidates, Origin, base_name};
use crate::config::{Behavior, Entry, GenerateConfigMap, Options};
use crate::configmap::{Data, is_config_map, overlay, sort_data};
use crate::hash;
use crate::references::Renames;
use crate::sources::Files;

pub(crate) fn rules() -> ConfigRules {
    ConfigRules::new()
        .config_map(ConfigMapData::Refused)
        .unknown_fields(UnknownFields::Deny)
}

pub(crate) fn run(context: &Context, object: &KubeObject, list: &mut ResourceList) -> Result<()> {
    let ResourceList { items, results, .. } = list;
    let config: GenerateConfigMap = rules().bind(context, results)?;
    let mut outputs = Outputs::of(
        object.name(),
        OwnPackage::of(object, items),
        items,
        |item| is_config_map(item) && (!item.is_local_config() || generates_local_config(&config)),
    );
    let entries = config.config_map_generator.iter();
    let created = entries.filter(|entry| entry.behavior == Behavior::Create);
    let keys: Vec<_> = created.map(key_of).collect();
    let keys = keys.iter().map(String::as_str).collect();
    outputs.follow_rename(items, &keys, Outputs::is_gone);
    let in_config = |error: Error, path: &str| match error.finding().resource_ref {
        Some(_) => error,
        None => error.at(object, path),
    };
    let files = Files::gather(context, &config, items, outputs.package())
        .map_err(|error| in_config(error, ""))?;

    let mut candidates = Candidates::among(items, &outputs);
    let (mut touched, mut seen) = (Vec::new(), HashSet::new());
    for (number, entry) in config.config_map_generator.iter().enumerate() {
        context.check_deadline()?;
        let options = config.generator_options.overlaid_by(&entry.options);
        let applied = apply(entry, &options, &files, &mut candidates);
        let index =
            applied.map_err(|error| in_config(error, &format!("configMapGenerator[{number}]")))?;
        if seen.insert(index) {
            touched.push(index);
        }
    }

    let mut renames = Renames::default();
    for index in touched {
        context.check_deadline()?;
        let candidate = &candidates.all[index];
        let object = &candidate.object;
        let namespace = object.namespace().unwrap_or_default();
        let position = match &candidate.origin {
            Origin::Item(position) => {
                items[*position] = object.clone();
                results.info(format!("updated ConfigMap {}", object.name()));
                *position
            }
            Origin::Created { key, file } => {
                // A later step may have renamed the last output, and the references with it.
                let previous = outputs.previous(key).map(|position| &items[position]);
                if let Some(previous) = previous {
                    renames.add(previous.name(), namespace, object.name());
                }
                let fits = previous.and_then(check_by_hash);
                let position = outputs.put(items, key, object.clone(), file)?;
                sort_data(&mut items[position]);
                if let Some(fits) = fits {
                    mark_hash_as_checked(&mut items[position], fits);
                }
                results.info(format!("generated ConfigMap {}", object.name()));
                position
            }
        };
        if items[position].annotation(GENERATED_BY).is_some() {
            renames.add(&candidate.base_name, namespace, object.name());
        }
    }
    for removed in outputs.remove_stale(items) {
        if check_by_hash(&removed) == Some(false) {
            let message = "this ConfigMap is no longer generated, but its data does not have the hash \
                           in its name, so removing it may lose a hand edit; delete it, or to keep it, \
                           remove its annotation `fn.kpt.dev/generated-by`";
            return Err(Error::new(message)
                .with_code(Code::HandEdit)
                .about(&removed));
        }
        results.info(format!("removed ConfigMap {}", removed.name()));
        let namespace = removed
            .annotation(GENERATED_BY)
            .and_then(|marker| marker.rsplit('/').nth(1));
        let name = base_name(&removed);
        renames.add(name, namespace.unwrap_or_default(), name);
    }
    renames.follow(context, items, &config.name_references, results)
}

/// Whether an output from an older release is unedited. A host checks one that has a fingerprint.
fn check_by_hash(output: &KubeObject) -> Option<bool> {
    if has_fingerprint(output) {
        return None;
    }
    hash::fits(output)
}

/// Then the last run's outputs are local too, and must be found or they would pile up.
fn generates_local_config(config: &GenerateConfigMap) -> bool {
    let is_local = |options: &Options| options.annotations.contains_key(LOCAL_CONFIG);
    let mut entries = config.config_map_generator.iter();
    is_local(&config.generator_options) || entries.any(|entry| is_local(&entry.options))
}

/// Returns the index of the candidate that the entry made or changed.
fn apply(
    entry: &Entry,
    options: &Options,
    files: &Files,
    candidates: &mut Candidates,
) -> Result<usize> {
    if entry.name.is_empty() {
        return Err(Error::new("a configMapGenerator entry needs a `name`"));
    } else if let Some(part) = [&entry.name, &entry.namespace]
        .into_iter()
        .find(|part| part.contains('/'))
    {
        return Err(Error::new(format!(
            "`{part}` is not a valid name or namespace: it has a slash"
        )));
    }
    let data = files.data_of(entry)?;
    let index = if entry.behavior == Behavior::Create {
        create(entry, candidates)?
    } else {
        candidates.target_of(entry)?
    };
    let object = &mut candidates.all[index].object;
    let is_hashed = entry.behavior == Behavior::Create || object.name() != entry.name;
    overlay(object, ["metadata", "labels"], &options.labels)?;
    overlay(object, ["metadata", "annotations"], &options.annotations)?;
    data.write_over(object)?;
    if entry.behavior == Behavior::Replace {
        data.remove_others(object);
    }
    if options.immutable {
        object.set(["immutable"], &true)?;
    }
    if is_hashed && options.disable_name_suffix_hash {
        object.set_name(&entry.name)?;
    } else if is_hashed {
        object.set_name(&format!("{}-{}", entry.name, hash::of(&Data::of(object)?)))?;
    }
    Ok(index)
}

/// The key by which the next run finds the ConfigMap of an entry.
fn key_of(entry: &Entry) -> String {
    format!("{}/{}", entry.namespace, entry.name)
}

fn create(entry: &Entry, candidates: &mut Candidates) -> Result<usize> {
    let (name, namespace) = (&entry.name, &entry.namespace);
    if let Some(other) = candidates.own_namesake(entry) {
        let error = Error::new(format!(
            "ConfigMap {name} exists; behavior must be merge or replace"
        ));
        let marker = other.object.annotation(GENERATED_BY);
        return Err(match marker.and_then(|marker| marker.split('/').next()) {
            Some(owner) => error.note(format_args!(
                "the config `{owner}` generated it; if this is that config renamed, delete it"
            )),
            None => error,
        });
    }
    let mut object = KubeObject::new("v1", "ConfigMap", name);
    let mut file = format!("configmap_{name}.yaml");
    if !namespace.is_empty() {
        object.set_namespace(namespace)?;
        file = format!("configmap_{namespace}_{name}.yaml");
    }
    let origin = Origin::Created {
        key: key_of(entry),
        file,
    };
    Ok(candidates.add(Candidate {
        object,
        base_name: name.clone(),
        is_foreign: false,
        origin,
    }))
}
