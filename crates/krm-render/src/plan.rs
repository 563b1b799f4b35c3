//! The pipelines of a tree, checked and in order, before anything runs.

use krm_sdk::kptfile::Stage;
use krm_sdk::yaml::Path;
use krm_sdk::{KubeObject, Result};

use crate::paths::{clean, join};
use crate::selection::Config;
use crate::{Options, Step, Tree};

/// The steps of every package, in the order that they run.
#[derive(Debug)]
pub struct Plan<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) pipelines: Vec<(usize, Vec<Step>)>,
    pub(crate) is_breadth_first: bool,
    saves_on_failure: bool,
}

impl<'a> Plan<'a> {
    /// Checks every Kptfile, and chooses what runs each step. A step that cannot run has a
    /// [`Runner::Unavailable`](crate::Runner::Unavailable).
    pub fn of(tree: &'a Tree, options: &Options) -> Result<Self> {
        let (top, _) = tree.kptfile(0)?;
        let is_on = |key| {
            top.annotation(key)
                .is_some_and(|value| value.eq_ignore_ascii_case("true"))
        };
        let is_breadth_first = is_on("kpt.dev/bfs-rendering");
        let order = if is_breadth_first {
            breadth_first(tree)
        } else {
            children_first(tree, 0)
        };
        let pipelines = order
            .into_iter()
            .map(|package| Ok((package, steps_of(tree, package, options)?)));
        let saves_on_failure = is_on("kpt.dev/save-on-render-failure");
        Ok(Self {
            tree,
            pipelines: pipelines.collect::<Result<_>>()?,
            is_breadth_first,
            saves_on_failure,
        })
    }

    /// Each package's name and steps.
    pub fn packages(&self) -> impl Iterator<Item = (String, &[Step])> {
        self.pipelines
            .iter()
            .map(|(package, steps)| (self.tree.name_of(*package), &steps[..]))
    }

    /// Whether the top Kptfile asks that a failed render write what it had done.
    pub fn saves_on_failure(&self) -> bool {
        self.saves_on_failure
    }
}

fn children_first(tree: &Tree, package: usize) -> Vec<usize> {
    tree.packages[package]
        .children
        .iter()
        .flat_map(|&child| children_first(tree, child))
        .chain([package])
        .collect()
}

fn breadth_first(tree: &Tree) -> Vec<usize> {
    let (mut order, mut next) = (vec![0], 0);
    while let Some(&package) = order.get(next) {
        order.extend(&tree.packages[package].children);
        next += 1;
    }
    order
}

fn steps_of(tree: &Tree, package: usize, options: &Options) -> Result<Vec<Step>> {
    let (kptfile, manifest) = tree.kptfile(package)?;
    let mut steps = Vec::new();
    for (stage, listed) in [
        (Stage::Mutators, manifest.pipeline.mutators),
        (Stage::Validators, manifest.pipeline.validators),
    ] {
        // An empty element of the list is no step, but it has a position.
        let elements = kptfile
            .at(["pipeline", stage.key()])
            .into_iter()
            .flat_map(|list| list.items());
        let positions = elements
            .enumerate()
            .filter(|(_, element)| !element.is_null());
        for ((position, _), mut written) in positions.zip(listed) {
            for field in [
                &mut written.image,
                &mut written.exec,
                &mut written.tag,
                &mut written.config_path,
                &mut written.when,
            ] {
                field.take_if(|text| text.is_empty());
            }
            tree.check_step(package, kptfile, (stage, position), &written)?;
            let config = match (
                written.config_path.as_deref().and_then(clean),
                &written.config_ref,
            ) {
                (Some(path), _) => Config::File(
                    tree.files[&join(&tree.packages[package].folder, &path)].items[0].clone(),
                ),
                (_, Some(reference)) => Config::Reference(reference.clone()),
                _ if written.config_map.is_empty() => Config::Fixed(None),
                _ => Config::Fixed(Some(KubeObject::from_arguments(&written.config_map)?)),
            };
            let mut step = Step::prepare(written, stage, config, options);
            step.locate(
                kptfile,
                Path::from(["pipeline", stage.key()]).with(position),
            );
            step.package.clone_from(&tree.packages[package].directory);
            step.folder = step.package.clone().map(Into::into);
            step.root_folder = Some(tree.root.clone());
            steps.push(step);
        }
    }
    Ok(steps)
}
