//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use krm_engine::{DEFAULT_PREFIX, Image, PullPolicy, Registry};
use krm_render::{Job, Options};
use krm_sdk::Result;

/// Renders kpt packages with no container engine
#[derive(Parser)]
#[command(name = "krm", version)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the pipelines of a package and its subpackages
    Render(Box<Render>),
    /// Run one function on a folder, or on stdin
    Eval(Box<Eval>),
    /// Serve Porch's function evaluator protocol
    Serve(Box<crate::serve::Serve>),
    /// What `serve` starts for a script
    #[command(hide = true)]
    Isolated {
        name: String,
        bytes: u64,
        seconds: u64,
    },
    /// List the built-in functions and their tags
    List,
    /// Print the documentation of a built-in function
    Doc { name: String },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct Render {
    /// The package
    #[arg(default_value = ".")]
    pub(crate) folder: PathBuf,
    /// Let Kptfiles run programs of this machine
    #[arg(long)]
    pub(crate) allow_exec: bool,
    /// Record the outcome in the top Kptfile, which kpt before v1.0.0-beta.62 then refuses
    #[arg(long, conflicts_with_all = ["output", "check", "diff", "compare"])]
    pub(crate) write_status: bool,
    /// Write the outcome to FILE, as Porch's renderStatus
    #[arg(long, value_name = "FILE")]
    pub(crate) render_status: Option<PathBuf>,
    /// Print what would run each step, and run nothing
    #[arg(long, conflicts_with_all = ["output", "check", "diff", "trace", "compare"])]
    pub(crate) plan: bool,
    /// Write nothing; also run the image of each built-in step, and exit with 3 if its data differs
    #[arg(long, conflicts_with_all = ["output", "check"])]
    pub(crate) compare: bool,
    /// Refused: WebAssembly steps are not supported
    #[arg(long, hide = true)]
    pub(crate) allow_alpha_wasm: bool,
    #[command(flatten)]
    pub(crate) destination: Destination,
    #[command(flatten)]
    pub(crate) execution: Execution,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("function").required(true))]
pub(crate) struct Eval {
    /// The folder, or - for resources or a ResourceList on stdin
    #[arg(default_value = ".")]
    pub(crate) folder: PathBuf,
    /// The function's image
    #[arg(short, long, group = "function")]
    pub(crate) image: Option<String>,
    /// The function's command line
    #[arg(long, value_name = "COMMAND", group = "function")]
    pub(crate) exec: Option<String>,
    /// The function's config
    #[arg(long, value_name = "FILE", conflicts_with = "data")]
    pub(crate) fn_config: Option<PathBuf>,
    /// The config, as the data of a ConfigMap
    #[arg(last = true, value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub(crate) data: Vec<(String, String)>,
    #[command(flatten)]
    pub(crate) destination: Destination,
    #[command(flatten)]
    pub(crate) execution: Execution,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Destination {
    /// Leave the files, and write a list (stdout), documents (unwrap) or a new folder
    #[arg(short, long, value_name = "stdout|unwrap|DIR", conflicts_with_all = ["check", "diff"])]
    pub(crate) output: Option<PathBuf>,
    /// Write nothing; exit with 3 if a file would change
    #[arg(long)]
    pub(crate) check: bool,
    /// Write nothing; print what would change
    #[arg(long)]
    pub(crate) diff: bool,
    /// Fail on any warning, and write nothing
    #[arg(long)]
    pub(crate) strict: bool,
    /// Show what each step changes
    #[arg(long)]
    pub(crate) trace: bool,
    /// Write the functions' results to DIR/results.yaml
    #[arg(long, value_name = "DIR")]
    pub(crate) results_dir: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Executors")]
pub(crate) struct Execution {
    /// Map images to built-ins or binaries, by Porch's FunctionConfig objects
    #[arg(long, value_name = "FILE|DIR")]
    function_config: Vec<PathBuf>,
    /// Run the catalog's images as containers too
    #[arg(long)]
    no_builtins: bool,
    /// The prefix for an image without one
    #[arg(long, value_name = "PREFIX", env = "KPT_IMAGE_PREFIX", default_value = DEFAULT_PREFIX, value_parser = prefix)]
    image_prefix: String,
    /// When to pull an image
    #[arg(long, value_name = "Always|IfNotPresent|Never", default_value = "IfNotPresent", value_parser = pull_policy)]
    image_pull_policy: PullPolicy,
    /// Give containers this machine's network
    #[arg(long, alias = "network")]
    allow_network: bool,
    /// How long one step may take
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    timeout: u32,
}

impl Destination {
    /// A job that sends its outcome here.
    pub(crate) fn job(&self, options: Options) -> Job {
        use krm_render::Destination as To;
        let mut job = Job::new(options);
        job.destination = match &self.output {
            Some(output) if output == "stdout" => To::List,
            Some(output) if output == "unwrap" => To::Documents,
            Some(folder) => To::Folder(folder.clone()),
            None if self.check || self.diff => To::Nowhere {
                checks: self.check,
                shows_diff: self.diff,
            },
            None => To::InPlace,
        };
        job.traces = self.trace;
        job.is_strict = self.strict;
        job.results_folder.clone_from(&self.results_dir);
        job.leaks_memory = true;
        job
    }
}

impl Execution {
    pub(crate) fn options(&self, registry: Registry, allows_exec: bool) -> Result<Options> {
        let mut configs = Vec::new();
        for path in &self.function_config {
            configs.extend(registry.read_configs(path, None)?);
        }
        let mut options = Options::new(
            registry
                .with_builtins(!self.no_builtins)
                .with_default_prefix(&self.image_prefix)
                .with_configs(configs),
        );
        options.allows_exec = allows_exec;
        options.isolation.allows_network = self.allow_network;
        options.isolation.pull_policy = self.image_pull_policy;
        options.time_limit = Duration::from_secs(self.timeout.into());
        Ok(options)
    }
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .ok_or("write it as key=value")
}

pub(crate) fn prefix(text: &str) -> Result<String, &'static str> {
    let prefix = Some(text.trim_end_matches('/'))
        .filter(|prefix| !prefix.is_empty())
        .unwrap_or(DEFAULT_PREFIX);
    Image::parse(&format!("{prefix}/name"))
        .map(|_| prefix.to_owned())
        .or(Err("write it as registry/path, with no scheme"))
}

fn pull_policy(text: &str) -> Result<PullPolicy, &'static str> {
    match text.to_lowercase().as_str() {
        "always" => Ok(PullPolicy::Always),
        "ifnotpresent" => Ok(PullPolicy::IfNotPresent),
        "never" => Ok(PullPolicy::Never),
        _ => Err("give Always, IfNotPresent or Never"),
    }
}
