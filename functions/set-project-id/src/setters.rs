//! Gives the setter `project-id` a value in every Kptfile.

use std::collections::HashMap;
use std::path::PathBuf;

use krm_sdk::kptfile::{Kptfile, Stage, Step};
use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Context, Error, KubeObject, Result};

const SETTER: &str = "project-id";

pub(crate) fn fill_in(context: &Context, items: &mut [KubeObject], id: &str) -> Result<()> {
    context.check_deadline()?;
    let kptfiles: Vec<_> = (0..items.len())
        .filter(|&at| items[at].is_kptfile())
        .collect();
    if kptfiles.is_empty() {
        return Err(Error::new(
            "unable to find Kptfile among the resources; run the function on a package, and let \
             the step's selectors take its Kptfile",
        ));
    }
    let mut first_in_file = HashMap::new();
    for (position, item) in items.iter().enumerate() {
        first_in_file.entry(location(item)).or_insert(position);
    }

    for position in kptfiles {
        context.check_deadline()?;
        let kptfile = &mut items[position];
        let Some(step) = apply_setters_step(kptfile) else {
            append_step(context, kptfile, id)?;
            continue;
        };
        let config_map = step.clone().with("configMap");
        let config_path = step.clone().with("configPath");
        if kptfile.at(&config_map).is_some_and(|map| !map.is_null()) {
            set_if_empty(kptfile, config_map, id)?;
        } else if let Some(file) = kptfile.get::<String>(&config_path)? {
            let Some(&config) = first_in_file.get(&location(kptfile).with_file_name(&file)) else {
                let message = format!("the setters' file `{file}` is not among the resources");
                return Err(Error::new(message).at(kptfile, config_path));
            };
            set_if_empty(&mut items[config], Path::from("data"), id)?;
        } else {
            let message = "the apply-setters step has neither `configMap` nor `configPath`";
            return Err(Error::new(message).at(kptfile, step));
        }
    }
    Ok(())
}

/// An item's file, with the folder of its package.
fn location(item: &KubeObject) -> PathBuf {
    PathBuf::from(item.package().unwrap_or(".")).join(item.file().unwrap_or("Kptfile"))
}

/// The path to the first mutator that runs apply-setters, as an image or as a program.
fn apply_setters_step(kptfile: &KubeObject) -> Option<Path> {
    let index = kptfile.at("pipeline.mutators")?.items().position(|step| {
        let text = |key| step.get(key).and_then(NodeRef::text).unwrap_or_default();
        let program = text("exec").split(' ').next().unwrap_or_default();
        let file_name = program.rsplit('/').next().unwrap_or_default();
        text("image").contains("apply-setters") || file_name.contains("apply-setters")
    })?;
    Some(Path::from("pipeline.mutators").with(index))
}

fn append_step(context: &Context, kptfile: &mut KubeObject, id: &str) -> Result<()> {
    let tag = if context.tag_is_in("v0.1") {
        "v0.1"
    } else {
        "v0.2"
    };
    let mut step = Step::image(format!("gcr.io/kpt-fn/apply-setters:{tag}"));
    step.config_map.insert(SETTER.to_owned(), id.to_owned());
    Kptfile::new(kptfile)?.upsert_step(Stage::Mutators, &step, None)
}

fn set_if_empty(object: &mut KubeObject, setters: Path, id: &str) -> Result<()> {
    let path = setters.with(SETTER);
    match object.at(&path) {
        Some(value) if !value.is_null() && value.text() != Some("") => Ok(()),
        _ => object.set_string(path, id),
    }
}
