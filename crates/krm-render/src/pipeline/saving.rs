//! `krm eval --save`: adding the function that was run to the Kptfile's pipeline.

use krm_core::kptfile::{self, Kptfile, Stage};
use krm_core::yaml::Node;
use krm_core::{Error, KubeObject, Result};
use krm_engine::Image;
use krm_package::{Access, KPTFILE, Package};

use super::validate::fault_of_config;
use crate::{Evaluation, Options};

/// The step as the Kptfile will have it, and its list. `config_path` is the config's file, if that
/// is inside the package.
pub(crate) fn step_to_save(
    evaluation: &Evaluation,
    package: &Package,
    items: &[KubeObject],
    config_path: Option<&str>,
    options: &Options,
) -> Result<Option<(Stage, kptfile::Step)>> {
    let Some(stage) = evaluation.saves_in else {
        return Ok(None);
    };
    let kptfile = items
        .iter()
        .find(|item| item.file() == Some(KPTFILE))
        .ok_or_else(no_kptfile)?;
    Kptfile::new(kptfile)?
        .decode()
        .map_err(|error| error.context("--save needs a valid Kptfile"))?;
    let mut step = evaluation.step.clone();
    step.image = step.image.map(|image| with_prefix(&image, options));
    if let Some(file) = &evaluation.config_file {
        let outside = || {
            Error::new(format!(
                "--save needs a config inside the package, and {} is outside it",
                file.display()
            ))
        };
        let path = config_path.ok_or_else(outside)?;
        check_config(package, path)?;
        step.config_path = Some(path.to_owned());
    } else if let Some(config) = &evaluation.config {
        step.config_map = config.get("data")?.unwrap_or_default();
    }
    Ok(Some((stage, step)))
}

/// Reads the folder as a render will, which tells its subpackages apart.
fn check_config(package: &Package, path: &str) -> Result<()> {
    let rendered = Package::read(package.root().ok_or_else(no_kptfile)?, Access::Read)?;
    match fault_of_config(&rendered, 0, path) {
        Some(fault) => Err(Error::new(format!(
            "--save would add a step that a render refuses: {fault}"
        ))),
        None => Ok(()),
    }
}

fn with_prefix(image: &str, options: &Options) -> String {
    let Ok(mut parsed) = Image::parse(image) else {
        return image.to_owned();
    };
    parsed.prefix = options.registry.expand(&parsed).prefix;
    parsed.to_string()
}

fn no_kptfile() -> Error {
    Error::new("--save needs a folder with a Kptfile; add one, or leave out --save")
}

/// Puts the step last in the top Kptfile among the items, so that a render repeats what was done.
/// Returns a note that says what happened.
pub(crate) fn save(
    stage: Stage,
    step: &kptfile::Step,
    items: &mut [KubeObject],
    options: &Options,
) -> Result<String> {
    let kptfile = items
        .iter_mut()
        .find(|item| item.file() == Some(KPTFILE))
        .ok_or_else(no_kptfile)?;
    let pipeline = Kptfile::new(&*kptfile)?.decode()?.pipeline;
    let mut earlier = match stage {
        Stage::Mutators => pipeline.mutators,
        Stage::Validators => pipeline.validators,
    };
    for old in &mut earlier {
        old.image = old.image.take().map(|image| with_prefix(&image, options));
        old.name = None;
    }
    let function = step
        .image
        .as_deref()
        .or(step.exec.as_deref())
        .unwrap_or_default();
    let role = stage.key().trim_end_matches('s');
    // A later step of the same function may undo an equal one.
    let last = earlier
        .iter()
        .rfind(|old| (&old.image, &old.exec) == (&step.image, &step.exec));
    if last == Some(step) {
        return Ok(format!(
            "\"{function}\" is already such a {role} in the Kptfile"
        ));
    }
    let steps = kptfile.root_mut().make_at(["pipeline", stage.key()])?;
    steps.make_sequence()?.push(Node::encode(step)?);
    let advice = if last.is_some() {
        ", after an earlier step of that function; remove that one if this replaces it"
    } else {
        ""
    };
    Ok(format!(
        "added \"{function}\" as {role} in the Kptfile{advice}"
    ))
}
