//! `krm eval`.

use std::path::Path;
use std::process::ExitCode;

use krm_render::{Rendered, Step, Tree};
use krm_sdk::yaml::Input;
use krm_sdk::{Error, KubeObject, ResourceList, Result, input, kptfile};

use crate::arguments::Eval;
use crate::progress::Progress;

pub(crate) fn run(arguments: &Eval) -> Result<ExitCode> {
    let destination = &arguments.destination;
    destination.check_folder()?;
    let mut written = kptfile::Step::default();
    (written.image, written.exec) = (arguments.image.clone(), arguments.exec.clone());
    let config = match &arguments.fn_config {
        Some(path) => read_config(path)?,
        None => KubeObject::from_arguments(arguments.data.iter().map(|(key, value)| (key, value)))?,
    };
    let step = Step::alone(written, Some(config), &arguments.execution.options(true)?);

    let tree = (arguments.folder != Path::new("-"))
        .then(|| Tree::of_folder(&arguments.folder))
        .transpose()?;
    let items = match &tree {
        Some(tree) => tree.items(),
        None if destination.folder().is_some()
            || destination.check
            || destination.diff
            || destination.trace =>
        {
            return Err(Error::new(
                "--check, --diff, --trace and an output folder need a folder to read, not stdin",
            ));
        }
        None => read_stdin()?,
    };
    let mut progress = Progress::new(1);
    progress.traced = tree.as_ref().filter(|_| destination.trace);
    let rendered = Rendered::by_step(&step, items, &mut progress);
    destination.write_results(&rendered)?;
    match (rendered.failure, &tree) {
        (Some(failure), _) => Err(failure),
        (None, Some(tree)) => destination.deliver(tree, &rendered.items),
        (None, None) => destination.print(None, &rendered.items),
    }
}

fn read_config(path: &Path) -> Result<KubeObject> {
    let text = input::read_file(path).map_err(|error| {
        Error::from(error).context(format_args!("cannot read {}", path.display()))
    })?;
    KubeObject::parse(Input::named(path.display().to_string(), text))
}

fn read_stdin() -> Result<Vec<KubeObject>> {
    let mut items = ResourceList::parse_any("-", input::read_stdin()?)?.items;
    items
        .iter_mut()
        .try_for_each(|item| item.absorb_host_annotations(None))
        .map(|()| items)
}
