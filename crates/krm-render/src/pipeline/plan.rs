//! The pipelines of a tree, checked and in order, before anything runs.

use std::rc::Rc;
use std::sync::Arc;

use krm_core::kptfile::{self, Stage};
use krm_core::yaml::{NodeRef, Path, Style};
use krm_core::{KubeObject, Result};
use krm_package::Package;
use krm_package::paths::{clean, join};

use super::selection::Config;
use super::step::Step;
use super::validate::{check_step, kptfile_of, shared_config};
use crate::bases::Includer;

/// The steps of every package, in the order that they run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub(crate) pipelines: Vec<Pipeline>,
    pub(crate) is_breadth_first: bool,
    /// Whether the top Kptfile asks that a failed render write what it had done.
    pub(crate) saves_on_failure: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Pipeline {
    /// The number of its package among the parts. A step on its own has no package.
    pub(crate) part: Option<usize>,
    pub(crate) steps: Vec<Rc<Step>>,
}

impl Plan {
    /// Checks every Kptfile, and chooses what runs each step.
    pub(crate) fn of(package: &Package, includer: &Arc<Includer>) -> Result<Self> {
        let (top, _) = kptfile_of(package, 0)?;
        let is_on = |key| {
            top.annotation(key)
                .is_some_and(|value| value.eq_ignore_ascii_case("true"))
        };
        let is_breadth_first = is_on("kpt.dev/bfs-rendering");
        let order = if is_breadth_first {
            breadth_first(package)
        } else {
            children_first(package, 0)
        };
        let pipeline = |part| {
            Ok(Pipeline {
                part: Some(part),
                steps: steps_of(package, part, includer)?,
            })
        };
        Ok(Self {
            pipelines: order.into_iter().map(pipeline).collect::<Result<_>>()?,
            is_breadth_first,
            saves_on_failure: is_on("kpt.dev/save-on-render-failure"),
        })
    }

    pub(crate) fn of_one_step(step: Step) -> Self {
        Self {
            pipelines: vec![Pipeline {
                part: None,
                steps: vec![step.into()],
            }],
            ..Self::default()
        }
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = &Rc<Step>> {
        self.pipelines.iter().flat_map(|pipeline| &pipeline.steps)
    }
}

fn children_first(package: &Package, part: usize) -> Vec<usize> {
    let children = package.parts()[part].children.iter();
    children
        .flat_map(|&child| children_first(package, child))
        .chain([part])
        .collect()
}

fn breadth_first(package: &Package) -> Vec<usize> {
    let (mut order, mut next) = (vec![0], 0);
    while let Some(&part) = order.get(next) {
        order.extend(&package.parts()[part].children);
        next += 1;
    }
    order
}

fn steps_of(package: &Package, part: usize, includer: &Arc<Includer>) -> Result<Vec<Rc<Step>>> {
    let options = &includer.options;
    let (kptfile, manifest) = kptfile_of(package, part)?;
    let folder = package
        .root()
        .map(|root| root.join(&package.parts()[part].folder));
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
        for ((position, element), mut written) in positions.zip(listed) {
            for field in [
                &mut written.image,
                &mut written.exec,
                &mut written.tag,
                &mut written.config_path,
                &mut written.when,
            ] {
                field.take_if(|text| text.is_empty());
            }
            check_step(package, part, kptfile, (stage, position), &written)?;
            let config_path = written.config_path.as_deref().and_then(clean);
            let config_file = config_path
                .and_then(|path| package.file(&join(&package.parts()[part].folder, &path)));
            let field = Path::from(["pipeline", stage.key()])
                .with(position)
                .with("configPath");
            let shared = shared_config(package, part, &written, options)
                .map_err(|error| error.at(kptfile, field))?;
            let config = match (config_file, &written.config_ref) {
                _ if shared.is_some() => Config::Fixed(shared),
                (Some(file), _) => Config::File(file.items()[0].clone()),
                (_, Some(reference)) => Config::Reference(reference.clone()),
                _ if written.config_map.is_empty() => Config::Fixed(None),
                _ => Config::Fixed(Some(inline_config(&written, element)?)),
            };
            let mut step = Step::new(written, stage, config, folder.as_deref(), options);
            step.put_in(package, part, includer);
            step.locate(
                kptfile,
                Path::from(["pipeline", stage.key()]).with(position),
            );
            steps.push(step.into());
        }
    }
    Ok(steps)
}

/// The config of a step's `configMap`. A block of text stays the Kptfile's own, so that an error in a
/// script can point at its line.
fn inline_config(written: &kptfile::Step, element: NodeRef<'_>) -> Result<KubeObject> {
    let mut config = KubeObject::from_arguments(&written.config_map)?;
    for (key, value) in element
        .get("configMap")
        .into_iter()
        .flat_map(NodeRef::fields)
    {
        if value.style() == Some(Style::Literal)
            && !value.is_alias()
            && let Some(field) = config.at_mut(["data", key])
        {
            *field = value.to_node();
        }
    }
    Ok(config)
}
