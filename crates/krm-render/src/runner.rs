//! Choosing what runs a step.

#![expect(deprecated, reason = "`Runner::Builtin` holds a released type")]

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use krm_engine::{
    Binary, Constraint, Container, ContainerEngine, Executor, Extras, Image, InProcess, Isolation,
    Permissions, Target, Version, process,
};
use krm_exec::Builtin;
use krm_sdk::{Error, Function, Result, Tag, kptfile};

use crate::Options;

/// What was chosen to run a step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Runner {
    /// A function in this process, by the rules of a tag.
    Builtin(Builtin, Option<Tag>),
    /// A program with its arguments.
    Binary(PathBuf, Vec<String>),
    /// An image.
    Container(ContainerEngine, Image),
    /// Nothing can, for this reason.
    Unavailable(Error),
    /// An executor that the registry was given.
    Custom(Arc<dyn Executor>),
}

impl fmt::Display for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.executor(Isolation::default(), &Extras::default()) {
            Ok(executor) => write!(f, "{executor}"),
            Err(_) => f.write_str("cannot run"),
        }
    }
}

impl Runner {
    /// Chooses for a step, and writes the step's image in full.
    pub(crate) fn choose(written: &mut kptfile::Step, options: &Options) -> Self {
        let chosen = match written.exec.as_deref() {
            Some(_) if options.expects_wasm => Err(wasm_is_refused()),
            Some(command) => for_command(command, options),
            None => for_image(written, options),
        };
        chosen.unwrap_or_else(Self::Unavailable)
    }

    /// For a step that needs a container: the built-in that the step's image is nearly the name of.
    pub(crate) fn hint(&self, written: &kptfile::Step, options: &Options) -> Option<String> {
        if !matches!(self, Self::Container(..) | Self::Unavailable(_)) {
            return None;
        }
        let image = Image::parse(written.image.as_deref()?).ok()?;
        options.registry().near_miss(&image)
    }

    /// The function, if it is built in.
    pub(crate) fn function(&self) -> Option<Function> {
        match self {
            Self::Builtin(builtin, _) => Some(builtin.function()),
            _ => None,
        }
    }

    pub(crate) fn executor(
        &self,
        isolation: Isolation,
        extras: &Extras,
    ) -> Result<Arc<dyn Executor>> {
        Ok(match self {
            Self::Builtin(builtin, tag) => {
                let mut permissions = Permissions::none();
                permissions.files = builtin.may_read_files();
                permissions.programs = true;
                permissions.network = isolation.allows_network;
                Arc::new(InProcess::new(builtin.function(), tag.clone(), permissions))
            }
            Self::Binary(program, arguments) => Arc::new(Binary::new(
                program.clone(),
                arguments.clone(),
                process::max_output()?,
            )),
            Self::Container(engine, image) => Arc::new(
                Container::new(engine.clone(), image.clone(), isolation)
                    .with_extras(extras.clone()),
            ),
            Self::Custom(executor) => Arc::clone(executor),
            Self::Unavailable(error) => return Err(error.clone()),
        })
    }
}

fn wasm_is_refused() -> Error {
    Error::new(
        "WebAssembly steps are not supported, except the catalog's, which are built in; run it \
         without --allow-alpha-wasm if it is a container or a binary",
    )
}

fn for_command(command: &str, options: &Options) -> Result<Runner> {
    if !options.allows_exec {
        return Err(Error::new(
            "must run with `--allow-exec` option to allow running function binaries",
        ));
    }
    match shlex::split(command).as_deref() {
        Some([program, arguments @ ..]) => Ok(Runner::Binary(program.into(), arguments.to_vec())),
        _ => Err(Error::new(format!(
            "`{command}` is not a command line: it is empty, or a quote is not closed"
        ))),
    }
}

fn for_image(written: &mut kptfile::Step, options: &Options) -> Result<Runner> {
    let registry = options.registry();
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
            Target::Builtin(function, tag) => Ok(Runner::Builtin(Builtin::of(function), tag)),
            Target::Binary(path) => Ok(Runner::Binary(path, Vec::new())),
            Target::Custom(executor) => Ok(Runner::Custom(executor)),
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
    Ok(Runner::Container(engine, image))
}
