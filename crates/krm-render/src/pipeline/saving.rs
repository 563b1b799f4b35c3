//! `krm eval --save`: adding the function that was run to the Kptfile's pipeline.

use krm_core::kptfile::{self, Kptfile, Stage};
use krm_core::yaml::{Node, NodeRef};
use krm_core::{Error, KubeObject, Result};
use krm_engine::Image;
use krm_package::KPTFILE;

use crate::{Evaluation, Options};

/// The step as the Kptfile will have it, and its list. `config_path` is the config's file, if that
/// is inside the package.
pub(crate) fn step_to_save(
    evaluation: &Evaluation,
    config_path: Option<&str>,
    options: &Options,
) -> Result<Option<(Stage, kptfile::Step)>> {
    let Some(stage) = evaluation.saves_in else {
        return Ok(None);
    };
    let mut step = evaluation.step.clone();
    step.image = step.image.map(|image| with_prefix(&image, options));
    if let Some(file) = &evaluation.config_file {
        let outside = || {
            Error::new(format!(
                "--save needs a config inside the package, and {} is outside it",
                file.display()
            ))
        };
        step.config_path = Some(config_path.ok_or_else(outside)?.to_owned());
    } else if let Some(config) = &evaluation.config {
        step.config_map = config.get("data")?.unwrap_or_default();
    }
    Ok(Some((stage, step)))
}

fn with_prefix(image: &str, options: &Options) -> String {
    let Ok(mut parsed) = Image::parse(image) else {
        return image.to_owned();
    };
    parsed.prefix = options.registry.expand(&parsed).prefix;
    parsed.to_string()
}

/// Puts the step in the top Kptfile among the items, in the place of each step with the same image
/// or command line, or else last. Returns a note that says what happened.
pub(crate) fn save(
    stage: Stage,
    step: &kptfile::Step,
    items: &mut [KubeObject],
    options: &Options,
) -> Result<String> {
    let is_top = |item: &&mut KubeObject| item.file() == Some(KPTFILE);
    let is_readable =
        |item: &&mut KubeObject| Kptfile::new(&**item).is_ok_and(|it| it.decode().is_ok());
    let Some(kptfile) = items.iter_mut().find(is_top).filter(is_readable) else {
        return Ok("the function was not saved, since the folder has no valid Kptfile".to_owned());
    };
    let is_same = |old: NodeRef<'_>| {
        let field = |key| {
            old.get(key)
                .and_then(NodeRef::text)
                .filter(|text| !text.is_empty())
        };
        field("image").map(|image| with_prefix(image, options)) == step.image
            && field("exec") == step.exec.as_deref()
    };
    let new = Node::encode(step)?;
    let steps = kptfile
        .root_mut()
        .make_at(["pipeline", stage.key()])?
        .make_sequence()?;
    let mut is_updated = false;
    for old in steps.iter_mut().filter(|old| is_same(old.view())) {
        old.update(new.view());
        is_updated = true;
    }
    if !is_updated {
        steps.push(new);
    }
    let function = step
        .image
        .as_deref()
        .or(step.exec.as_deref())
        .unwrap_or_default();
    let (verb, role) = (
        if is_updated { "updated" } else { "added" },
        stage.key().trim_end_matches('s'),
    );
    Ok(format!("{verb} \"{function}\" as {role} in the Kptfile"))
}
