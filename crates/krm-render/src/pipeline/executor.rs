//! Choosing what runs a step.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use krm_core::{Error, Function, Result, kptfile};
use krm_engine::{
    Binary, Constraint, Container, ContainerEngine, Executor, Image, InProcess, Permissions,
    Target, Version, process,
};

use crate::Options;

/// What was chosen to run a step.
#[derive(Clone, Debug)]
pub(crate) struct Chosen {
    pub(crate) executor: Arc<dyn Executor>,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    BuiltIn(Function),
    Container,
    /// A program, or an executor that the registry was given.
    Other,
}

impl Chosen {
    /// Chooses for a step, and writes the step's image in full.
    pub(crate) fn for_step(
        written: &mut kptfile::Step,
        kptfile_folder: Option<&Path>,
        options: &Options,
    ) -> Result<Self> {
        match written.exec.as_deref() {
            Some(_) if options.expects_wasm => Err(wasm_is_refused()),
            Some(command) => for_command(command, kptfile_folder, options),
            None => for_image(written, options),
        }
    }

    pub(crate) fn container(engine: ContainerEngine, image: Image, options: &Options) -> Self {
        let container = Container::new(engine, image, options.isolation, options.extras.clone());
        Self {
            executor: Arc::new(container),
            kind: Kind::Container,
        }
    }

    fn binary(program: PathBuf, arguments: &[String]) -> Result<Self> {
        let binary = Binary::new(program, arguments.to_vec(), process::max_output()?);
        Ok(Self {
            executor: Arc::new(binary),
            kind: Kind::Other,
        })
    }
}

fn wasm_is_refused() -> Error {
    Error::new(
        "WebAssembly steps are not supported, except the catalog's, which are built in; run it \
         without --allow-alpha-wasm if it is a container or a binary",
    )
}

/// The program as kpt would find it, or else the one of that name beside the Kptfile.
fn find_program(written: &str, kptfile_folder: Option<&Path>) -> PathBuf {
    let program = PathBuf::from(written);
    let is_found = match program.components().count() {
        1 => std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
            .any(|folder| folder.join(written).is_file()),
        _ => program.exists(),
    };
    let beside = kptfile_folder.map(|folder| folder.join(written));
    beside
        .filter(|beside| !is_found && beside.is_file())
        .unwrap_or(program)
}

fn for_command(command: &str, kptfile_folder: Option<&Path>, options: &Options) -> Result<Chosen> {
    if !options.allows_exec {
        return Err(Error::new(
            "must run with `--allow-exec` option to allow running function binaries",
        ));
    }
    match shlex::split(command).as_deref() {
        Some([program, arguments @ ..]) => {
            Chosen::binary(find_program(program, kptfile_folder), arguments)
        }
        _ => Err(Error::new(format!(
            "`{command}` is not a command line: it is empty, or a quote is not closed"
        ))),
    }
}

fn for_image(written: &mut kptfile::Step, options: &Options) -> Result<Chosen> {
    let registry = &options.registry;
    let mut image = registry.expand(&Image::parse(written.image.as_deref().unwrap_or_default())?);
    let tag = written.tag.clone().unwrap_or_default();
    let constraint = Constraint::parse(&tag).filter(|_| Version::parse(&tag).is_none());
    if constraint.is_none() && !tag.is_empty() {
        if !Image::is_tag(&tag) {
            return Err(Error::new(format!(
                "the `tag` `{tag}` is neither a tag nor a version constraint"
            )));
        }
        image = image.with_tag(&tag);
    }
    written.image = Some(image.to_string());

    if let Some((target, chosen)) = registry.resolve(&image, constraint.as_ref()) {
        if constraint.is_some() && Image::is_tag(&chosen) {
            written.image = Some(image.with_tag(&chosen).to_string());
        }
        return match target {
            Target::Builtin(function, tag) => {
                let mut permissions = Permissions::none();
                (permissions.files, permissions.programs) = (true, true);
                permissions.network = options.isolation.allows_network;
                Ok(Chosen {
                    executor: Arc::new(InProcess::new(function, tag, permissions)),
                    kind: Kind::BuiltIn(function),
                })
            }
            Target::Binary(path) => Chosen::binary(path, &[]),
            Target::Custom(executor) => Ok(Chosen {
                executor,
                kind: Kind::Other,
            }),
            other => Err(Error::new(format!("a render cannot run {other:?}"))),
        };
    }
    if options.expects_wasm {
        return Err(wasm_is_refused());
    }
    let engine = ContainerEngine::find().map_err(|error| {
        Error::new(format!(
            "{image} is not built in, and {error}. Install a container engine, map the image to a \
             binary or a built-in with --function-config, or use a tag that `krm list` shows"
        ))
    })?;
    if let Some(constraint) = constraint {
        let best = engine.best_tag(&image, &constraint)?.ok_or_else(|| {
            Error::new(format!(
                "no tag could be found matching the version constraint `{tag}`; pull a tag of {} \
                 that does",
                image.repository()
            ))
        })?;
        image = image.with_tag(&best);
        written.image = Some(image.to_string());
    }
    Ok(Chosen::container(engine, image, options))
}
