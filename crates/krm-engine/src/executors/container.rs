//! Running a function's image.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::UNIX_EPOCH;

use derive_more::Display;
use krm_core::{Context, Error, Result};
use krm_package::interrupt::Shield;

use crate::{
    ContainerEngine, Executor, Extras, Failure, Image, Isolation, PullPolicy, Reply, Request,
    platform, process,
};

/// Runs an image in docker, podman or nerdctl.
#[derive(Clone, Debug, Display)]
#[display("container in {}", engine.name())]
pub struct Container {
    engine: ContainerEngine,
    image: Image,
    isolation: Isolation,
    extras: Extras,
}

impl Container {
    /// Runs `image` in `engine`, with no more rights than `isolation` and `extras` give.
    pub fn new(
        engine: ContainerEngine,
        image: Image,
        isolation: Isolation,
        extras: Extras,
    ) -> Self {
        Self {
            engine,
            image,
            isolation,
            extras,
        }
    }

    /// Runs the image as kpt does: as `nobody`, with no new privileges, and with only the extras.
    fn command(&self, name: &str) -> Result<Command> {
        let network = if self.isolation.allows_network {
            "host"
        } else {
            "none"
        };
        let user = if self.extras.runs_as_current_user {
            platform::user_and_group()?
        } else {
            "nobody".to_owned()
        };
        let pull = match self.isolation.pull_policy {
            PullPolicy::Always => "always",
            PullPolicy::IfNotPresent => "missing",
            PullPolicy::Never => "never",
        };
        let mut command = self.engine.command();
        command.args(["run", "--rm", "-i", "--name", name, "--network", network]);
        command.args(["--user", &user, "--security-opt=no-new-privileges"]);
        command.args(["--pull", pull]);
        for mount in &self.extras.mounts {
            command.args(["--mount", mount]);
        }
        for (name, value) in &self.extras.environment {
            // A value of our own environment may be a secret, and arguments are public.
            if std::env::var(name).is_ok_and(|own| own == *value) {
                command.args(["-e", name]);
            } else {
                command.args(["-e", &format!("{name}={value}")]);
            }
        }
        command.arg(self.image.to_string());
        Ok(command)
    }
}

impl Executor for Container {
    fn execute(&self, request: Request<'_>, context: &Context) -> Result<Reply, Failure> {
        let input = request.to_text()?;
        // After Ctrl-C the host must live to stop the container.
        let _shield = Shield::raise();
        let name = new_container_name();
        let mut command = self.command(&name)?;
        // Killing the client leaves its container running.
        let mut finished = process::run(&mut command, input, process::max_output()?, context)
            .inspect_err(|_| drop(self.engine.ask(&["kill", &name])))
            .map_err(Error::from)?;
        let stderr = String::from_utf8_lossy(&finished.stderr);
        let lines = stderr.split_inclusive('\n');
        finished.stderr = String::from_iter(lines.skip_while(|line| is_pull_progress(line))).into();
        Ok(Reply::Written(finished))
    }
}

fn new_container_name() -> String {
    static STARTED: AtomicUsize = AtomicUsize::new(0);
    let since_1970 = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    let number = STARTED.fetch_add(1, Ordering::Relaxed);
    format!("krm-{since_1970}-{}-{number}", std::process::id())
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
