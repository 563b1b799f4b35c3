//! Finding docker, podman or nerdctl, and what a container of theirs may be given.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use krm_core::{Context, Error, Result};

use crate::process::{self, Finished};
use crate::{Constraint, Image};

const ENGINES: [&str; 3] = ["docker", "podman", "nerdctl"];

/// When an image is pulled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PullPolicy {
    /// Before every run.
    Always,
    /// If the engine does not have it.
    #[default]
    IfNotPresent,
    /// Never.
    Never,
}

/// What a container may do. By default it has no network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Isolation {
    /// Whether it has the host's network.
    pub allows_network: bool,
    /// When its image is pulled.
    pub pull_policy: PullPolicy,
}

/// What `krm eval` can give a function's image beside its input. By default it is nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extras {
    /// Environment variables. A built-in gets them too.
    pub environment: Vec<(String, String)>,
    /// Mounts, each as the engine's `--mount` takes it.
    pub mounts: Vec<String>,
    /// Whether the container runs as this process's user and group, and not as `nobody`.
    pub runs_as_current_user: bool,
}

/// A container engine on the `PATH`.
#[derive(Clone, Debug)]
pub struct ContainerEngine {
    name: &'static str,
    program: PathBuf,
}

impl ContainerEngine {
    /// The one that `KRM_FN_RUNTIME` or `KPT_FN_RUNTIME` names, or else the first that is installed.
    pub fn find() -> Result<Self> {
        let named = ["KRM_FN_RUNTIME", "KPT_FN_RUNTIME"]
            .into_iter()
            .filter_map(|variable| Some(std::env::var(variable).ok()?.to_lowercase()))
            .find(|name| !name.is_empty());
        let path = std::env::var_os("PATH").unwrap_or_default();
        let installed = |name| {
            let mut programs = std::env::split_paths(&path)
                .map(|folder| folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX)));
            programs
                .find(|program| program.is_file() && !is_this_program(program))
                .map(|program| Self { name, program })
        };
        let mut wanted = ENGINES
            .into_iter()
            .filter(|name| named.as_deref().is_none_or(|named| named == *name));
        wanted.find_map(installed).ok_or_else(|| match named {
            Some(name) => Error::new(format!(
                "KRM_FN_RUNTIME asks for `{name}`, which is not an installed docker, podman or nerdctl"
            )),
            None => Error::new("none of docker, podman and nerdctl is installed"),
        })
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The highest tag of an image that the engine has and a constraint admits.
    pub fn best_tag(&self, image: &Image, constraint: &Constraint) -> Result<Option<String>> {
        let listed = self.ask(&["images", "--format", "{{.Tag}}", &image.repository()])?;
        let tags = String::from_utf8_lossy(&listed.stdout);
        Ok(constraint
            .best(tags.lines().filter(|tag| !tag.contains("-git-")))
            .map(str::to_owned))
    }

    pub(crate) fn command(&self) -> Command {
        Command::new(&self.program)
    }

    pub(crate) fn ask(&self, arguments: &[&str]) -> Result<Finished> {
        let context = Context::new().with_deadline(Instant::now() + Duration::from_secs(30));
        let mut command = self.command();
        command.args(arguments);
        let max_output = process::max_output()?;
        process::run(&mut command, Vec::new(), max_output, &context).map_err(Error::from)
    }
}

/// A link named `docker` that leads to `krm` is no engine: it could only run the built-ins again.
fn is_this_program(program: &std::path::Path) -> bool {
    let own = std::env::current_exe().and_then(std::fs::canonicalize);
    own.is_ok_and(|own| program.canonicalize().is_ok_and(|real| real == own))
}
