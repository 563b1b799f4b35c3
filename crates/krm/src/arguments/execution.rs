//! The flags that say how the steps of `render` and `eval` may run.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use krm_core::{Error, Result};
use krm_engine::{DEFAULT_PREFIX, Image, PullPolicy, Registry};
use krm_render::Options;

const PREFIX_VARIABLE: &str = "KPT_IMAGE_PREFIX";

#[derive(Args)]
#[command(next_help_heading = "Executors")]
pub(crate) struct Execution {
    /// Map images to built-ins or binaries, by Porch's FunctionConfig objects
    #[arg(long, value_name = "FILE|DIR", env = "KRM_FUNCTION_CONFIG")]
    function_config: Vec<PathBuf>,
    /// Run the catalog's images as containers too
    #[arg(long, env = "KRM_NO_BUILTINS")]
    no_builtins: bool,
    /// The prefix for an image without one; "" adds none [env: KPT_IMAGE_PREFIX] [default: that of
    /// kpt's catalog]
    #[arg(long, value_name = "PREFIX", value_parser = prefix_or_none)]
    image_prefix: Option<String>,
    /// When to pull an image
    #[arg(
        long,
        value_name = "Always|IfNotPresent|Never",
        env = "KRM_IMAGE_PULL_POLICY"
    )]
    #[arg(default_value = "IfNotPresent", value_parser = pull_policy)]
    image_pull_policy: PullPolicy,
    /// Give containers, and built-ins that ask for it, this machine's network
    #[arg(long, alias = "network", env = "KRM_ALLOW_NETWORK")]
    allow_network: bool,
    /// The folder in which packages may read bases, configs and files [default: their git repository]
    #[arg(long, value_name = "DIR", env = "KRM_ROOT", value_parser = real_folder)]
    root: Option<PathBuf>,
    /// Take the steps for WebAssembly. Only the catalog's can run, as built-ins
    #[arg(long, hide = true)]
    allow_alpha_wasm: bool,
    /// How long one step may take
    #[arg(
        long,
        value_name = "SECONDS",
        env = "KRM_TIMEOUT",
        default_value_t = 300
    )]
    timeout: u32,
}

impl Execution {
    pub(crate) fn options(&self, registry: Registry, allows_exec: bool) -> Result<Options> {
        let mut configs = Vec::new();
        for path in &self.function_config {
            configs.extend(registry.read_configs(path, None)?);
        }
        let image_prefix = match &self.image_prefix {
            Some(given) => given.clone(),
            None => prefix(&std::env::var(PREFIX_VARIABLE).unwrap_or_default())
                .map_err(|advice| Error::new(format!("{PREFIX_VARIABLE}: {advice}")))?,
        };
        let mut options = Options::new(
            registry
                .with_builtins(!self.no_builtins)
                .with_default_prefix(&image_prefix)
                .with_configs(configs),
        );
        options.allows_exec = allows_exec;
        options.root.clone_from(&self.root);
        options.expects_wasm = self.allow_alpha_wasm;
        options.isolation.allows_network = self.allow_network;
        options.isolation.pull_policy = self.image_pull_policy;
        options.time_limit = Duration::from_secs(self.timeout.into());
        Ok(options)
    }
}

/// An empty text is the prefix of kpt's catalog.
pub(crate) fn prefix(text: &str) -> Result<String, &'static str> {
    let prefix = prefix_or_none(text)?;
    Ok(if prefix.is_empty() {
        DEFAULT_PREFIX.to_owned()
    } else {
        prefix
    })
}

fn prefix_or_none(text: &str) -> Result<String, &'static str> {
    let prefix = text.trim_end_matches('/');
    if !prefix.is_empty() && Image::parse(&format!("{prefix}/name")).is_err() {
        return Err("write it as registry/path, with no scheme");
    }
    Ok(prefix.to_owned())
}

fn pull_policy(text: &str) -> Result<PullPolicy, &'static str> {
    match text.to_lowercase().as_str() {
        "always" => Ok(PullPolicy::Always),
        "ifnotpresent" => Ok(PullPolicy::IfNotPresent),
        "never" => Ok(PullPolicy::Never),
        _ => Err("give Always, IfNotPresent or Never"),
    }
}

fn real_folder(text: &str) -> Result<PathBuf, &'static str> {
    let real = std::fs::canonicalize(text)
        .ok()
        .filter(|real| real.is_dir());
    real.ok_or("there is no such folder")
}
