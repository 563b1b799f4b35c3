//! Runs the helm program, apart from the user's own settings.

use std::fs::File;
use std::io::{ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

use krm_sdk::{Context, Error, Result, input};
use tempfile::TempDir;

use crate::credentials::Credentials;

const HOW_TO_INSTALL: &str = "install helm 3 or 4 (https://helm.sh/docs/intro/install/), and put \
                              it on the PATH";

/// The only variables that helm inherits. A `nameTemplate` can print any variable, and others, such
/// as `HELM_NAMESPACE`, would make the output differ from one machine to the next.
const INHERITED: [&str; 10] = [
    "PATH",
    "SYSTEMROOT",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
];

/// The variables that name the user's home and the folder for temporary files.
const HOME_AND_TEMPORARY: [&str; 2] = if cfg!(windows) {
    ["USERPROFILE", "TMP"]
} else {
    ["HOME", "TMPDIR"]
};

/// helm, set up for one chart. All that it downloads or stores goes away with this value.
pub(crate) struct Helm<'a> {
    context: &'a Context,
    scratch: TempDir,
    config_home: PathBuf,
    pub(crate) credentials: Option<Credentials>,
}

impl<'a> Helm<'a> {
    pub(crate) fn new(
        context: &'a Context,
        config_home: Option<PathBuf>,
        credentials: Option<Credentials>,
    ) -> Result<Self> {
        let scratch = tempfile::tempdir()
            .map_err(|error| Error::from(error).context("cannot make a temporary folder"))?;
        let config_home = config_home.unwrap_or_else(|| scratch.path().join("config"));
        Ok(Self {
            context,
            scratch,
            config_home,
            credentials,
        })
    }

    /// helm's working folder, which is temporary.
    pub(crate) fn folder(&self) -> &Path {
        self.scratch.path()
    }

    pub(crate) fn check_version(&self) -> Result<()> {
        let printed = self.run("version", &["--short"])?;
        let printed = input::text(&printed)?;
        let version = printed.trim();
        if version.starts_with("v3.") || version.starts_with("v4.") {
            return Ok(());
        }
        Err(Error::new(format!(
            "helm reports the version `{version}`; {HOW_TO_INSTALL}"
        )))
    }

    /// Runs a subcommand such as `repo add`, and returns its stdout. It gets the password on stdin
    /// if its arguments ask for that.
    pub(crate) fn run(&self, subcommand: &str, arguments: &[&str]) -> Result<Vec<u8>> {
        // Unlike pipes, files never block either side. This one has no name on disk.
        let mut stdin = tempfile::tempfile_in(self.folder())?;
        if let Some(Credentials { password, .. }) = &self.credentials
            && arguments.contains(&"--password-stdin")
        {
            stdin.write_all(password.as_bytes())?;
            stdin.rewind()?;
        }
        let outputs = ["stdout", "stderr"].map(|name| self.folder().join(name));
        let mut command = self.command();
        command
            .args(subcommand.split(' '))
            .args(arguments)
            .stdin(stdin)
            .stdout(File::create(&outputs[0])?)
            .stderr(File::create(&outputs[1])?);
        let mut child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::new(format!("cannot find `helm`; {HOW_TO_INSTALL}")),
            _ => Error::from(error).context("cannot start `helm`"),
        })?;
        let status = self.wait(&mut child, &outputs).map_err(|error| {
            let _ = child.kill().and_then(|()| child.wait());
            error.context(format_args!("`helm {subcommand}` was stopped"))
        })?;

        let mut stderr = String::from_utf8_lossy(&input::read_file(&outputs[1])?).into_owned();
        if let Some(Credentials { password, .. }) = &self.credentials {
            stderr = stderr.replace(password.trim_end_matches('\n'), "<password>");
        }
        if !status.success() {
            let reason = stderr.trim();
            return Err(Error::new(format!(
                "`helm {subcommand}` failed ({status}): {reason}"
            )));
        }
        for line in stderr.lines() {
            self.context.log(line);
        }
        Ok(input::read_file(&outputs[0])?)
    }

    fn command(&self) -> Command {
        let mut command = Command::new("helm");
        let inherited = INHERITED
            .iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?)));
        command
            .current_dir(self.folder())
            .env_clear()
            .envs(inherited)
            .envs(HOME_AND_TEMPORARY.map(|name| (name, self.folder())))
            .env("HELM_CONFIG_HOME", &self.config_home)
            .env("HELM_CACHE_HOME", self.config_home.join(".cache"))
            .env("HELM_DATA_HOME", self.config_home.join(".data"))
            // helm stores passwords in these two files, so they must not be in `configHome`.
            .env(
                "HELM_REPOSITORY_CONFIG",
                self.folder().join("repositories.yaml"),
            );
        if self.credentials.is_some() {
            command.env("HELM_REGISTRY_CONFIG", self.folder().join("registry.json"));
        }
        command
    }

    fn wait(&self, child: &mut Child, outputs: &[PathBuf]) -> Result<ExitStatus> {
        self.context.wait_for(|pause| {
            std::thread::sleep(pause);
            for output in outputs {
                input::check_size(output.metadata()?.len())?;
            }
            Ok(child.try_wait()?)
        })
    }
}
