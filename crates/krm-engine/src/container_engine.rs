//! The command lines of docker, podman and nerdctl.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use krm_core::{Context, Error, Result};

use crate::process::{self, Finished};
use crate::{Constraint, Image, platform};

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

impl Extras {
    fn user(&self) -> Result<String> {
        if self.runs_as_current_user {
            return platform::user_and_group();
        }
        Ok("nobody".to_owned())
    }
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
            .filter_map(|variable| std::env::var(variable).ok());
        let named = named
            .map(|name| name.to_lowercase())
            .find(|name| !name.is_empty());
        let path = std::env::var_os("PATH").unwrap_or_default();
        let installed = |name| {
            let mut programs = std::env::split_paths(&path)
                .map(|folder| folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX)));
            programs
                .find(|program| program.is_file() && !is_this_program(program))
                .map(|program| Self { name, program })
        };
        let wanted = ENGINES
            .into_iter()
            .filter(|name| named.as_deref().is_none_or(|named| named == *name));
        wanted.into_iter().find_map(installed).ok_or_else(|| match named {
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

    /// Runs an image as kpt does: as `nobody`, with no new privileges, and with only these `extras`.
    pub(crate) fn run(
        &self,
        image: &Image,
        isolation: Isolation,
        extras: &Extras,
        input: Vec<u8>,
        context: &Context,
    ) -> Result<Finished> {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let since_1970 = std::time::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_millis();
        let name = format!(
            "krm-{since_1970}-{}-{}",
            std::process::id(),
            STARTED.fetch_add(1, Ordering::Relaxed)
        );
        let pull = match isolation.pull_policy {
            PullPolicy::Always => "always",
            PullPolicy::IfNotPresent => "missing",
            PullPolicy::Never => "never",
        };
        let mut command = Command::new(&self.program);
        command.args([
            "run",
            "--rm",
            "-i",
            "--name",
            &name,
            "--network",
            if isolation.allows_network {
                "host"
            } else {
                "none"
            },
        ]);
        command.args([
            "--user",
            &extras.user()?,
            "--security-opt=no-new-privileges",
            "--pull",
            pull,
        ]);
        for mount in &extras.mounts {
            command.args(["--mount", mount]);
        }
        for (name, value) in &extras.environment {
            // A value of our own environment may be a secret, and arguments are public.
            if std::env::var(name).is_ok_and(|own| own == *value) {
                command.args(["-e", name]);
            } else {
                command.args(["-e", &format!("{name}={value}")]);
            }
        }
        command.arg(image.to_string());
        // Killing the client leaves its container running.
        let mut finished = process::run(&mut command, input, process::max_output()?, context)
            .inspect_err(|_| drop(self.ask(&["kill", &name])))?;
        let stderr = String::from_utf8_lossy(&finished.stderr);
        finished.stderr = stderr
            .split_inclusive('\n')
            .skip_while(|line| is_pull_progress(line))
            .collect::<String>()
            .into();
        Ok(finished)
    }

    fn ask(&self, arguments: &[&str]) -> Result<Finished> {
        let context = Context::new().with_deadline(Instant::now() + Duration::from_secs(30));
        Ok(process::run(
            Command::new(&self.program).args(arguments),
            Vec::new(),
            process::max_output()?,
            &context,
        )?)
    }
}

/// A link named `docker` that leads to `krm` is no engine: it could only run the built-ins again.
fn is_this_program(program: &std::path::Path) -> bool {
    let own = std::env::current_exe().and_then(std::fs::canonicalize);
    own.is_ok_and(|own| program.canonicalize().is_ok_and(|real| real == own))
}

fn is_pull_progress(line: &str) -> bool {
    const STARTS: [&str; 9] = [
        "Copying blob",
        "Copying config",
        "Digest: sha256:",
        "Getting image source",
        "Status: ",
        "Storing signatures",
        "Trying to pull",
        "Unable to find image",
        "Writing manifest",
    ];
    const PARTS: [&str; 6] = [
        ": Already exists",
        ": Download complete",
        ": Pull complete",
        ": Pulling f",
        ": Verifying Checksum",
        ": Waiting",
    ];
    STARTS.iter().any(|start| line.starts_with(start))
        || PARTS.iter().any(|part| line.contains(part))
}
