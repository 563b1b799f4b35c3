//! The command line.

mod eval;
mod execution;
mod output;
mod packages;
mod pairs;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand};

pub(crate) use self::eval::Eval;
pub(crate) use self::execution::{Execution, prefix};
pub(crate) use self::output::{Allow, Format, Output};
pub(crate) use self::packages::{PackageCommand, Update};
pub(crate) use self::pairs::variable;

/// Renders kpt packages with no container engine
#[derive(Parser)]
#[command(
    name = "krm",
    version,
    after_help = "As with kpt, `krm fn COMMAND` and `krm pkg COMMAND` work too."
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// With 1 or more, show every step of each of many packages
    #[arg(
        short = 'v',
        long = "v",
        global = true,
        value_name = "N",
        default_value_t = 0
    )]
    pub(crate) verbosity: u8,
    /// Accepted as kpt's. No output is truncated
    #[arg(long, global = true, hide = true)]
    truncate_output: bool,
    /// Accepted as kpt's
    #[arg(long, global = true, hide = true)]
    stack_trace: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the pipelines of packages and their subpackages
    Render(Box<Render>),
    /// Run one function on a folder, a file or stdin
    Eval(Box<Eval>),
    /// Print the resources of a folder as a ResourceList
    Source(Source),
    /// Write the resources on stdin to a new folder
    Sink {
        /// The folder, which must not exist
        folder: PathBuf,
        #[command(flatten)]
        allow: Allow,
    },
    #[command(flatten)]
    Package(Box<PackageCommand>),
    /// Serve Porch's function evaluator protocol
    Serve(Box<crate::serve::Serve>),
    /// What `serve` starts for a script
    #[command(hide = true)]
    Isolated {
        name: String,
        bytes: u64,
        seconds: u64,
    },
    /// Make a crate for a function of your own
    New(crate::new::New),
    /// List the built-in functions and their tags
    List,
    /// Print the documentation of a built-in function
    Doc(Doc),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct Render {
    /// The packages. A file stands for the top package that holds it
    #[arg(default_value = ".", value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Render every top package below the folders, except those that git ignores and does not track
    #[arg(short, long)]
    pub(crate) recursive: bool,
    /// Let Kptfiles run programs of this machine
    #[arg(long, env = "KRM_ALLOW_EXEC")]
    pub(crate) allow_exec: bool,
    /// Do not send a step its own configPath among the items, as the newest kpt
    #[arg(long, env = "KRM_EXCLUDE_OWN_CONFIG")]
    pub(crate) exclude_own_config: bool,
    /// Record the outcome in the top Kptfile, which kpt before v1.0.0-beta.62 then refuses
    #[arg(long, conflicts_with_all = ["output", "for_apply", "compare"])]
    pub(crate) write_status: bool,
    /// Write the outcome to FILE, as Porch's renderStatus
    #[arg(long, value_name = "FILE")]
    pub(crate) render_status: Option<PathBuf>,
    /// Print what would run each step, and run nothing
    #[arg(long, conflicts_with_all = ["output", "for_apply", "check", "diff", "trace", "compare"])]
    pub(crate) plan: bool,
    /// Write nothing; also run the image of each built-in step, and exit with 3 if its data differs
    #[arg(long, conflicts_with_all = ["output", "for_apply", "check"])]
    pub(crate) compare: bool,
    #[command(flatten)]
    pub(crate) output: Output,
    #[command(flatten)]
    pub(crate) execution: Execution,
}

#[derive(Args)]
pub(crate) struct Source {
    /// The folder, with its subpackages
    #[arg(default_value = ".")]
    pub(crate) folder: PathBuf,
    /// The list's functionConfig
    #[arg(long, value_name = "FILE")]
    pub(crate) fn_config: Option<PathBuf>,
    /// Print a list (stdout) or plain documents (unwrap)
    #[arg(short, long, value_parser = ["stdout", "unwrap"], default_value = "stdout")]
    pub(crate) output: String,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("function").required(true))]
pub(crate) struct Doc {
    /// The function's name
    #[arg(group = "function")]
    pub(crate) name: Option<String>,
    /// The function's image
    #[arg(short, long, group = "function")]
    pub(crate) image: Option<String>,
    /// Accepted as kpt's
    #[arg(long, hide = true)]
    image_prefix: Option<String>,
}

impl Arguments {
    /// Reads the process's arguments. A wrong command line ends the process, with exit code 2.
    pub(crate) fn of_this_process() -> Self {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        let position = words
            .iter()
            .skip(1)
            .position(|word| !is_global_flag_or_its_value(word));
        if let Some(position) =
            position.filter(|position| words[position + 1] == "fn" || words[position + 1] == "pkg")
        {
            words.remove(position + 1);
        }
        let command = Self::command().mut_args(with_optional_value);
        let command = command.mut_subcommands(|each| each.mut_args(with_optional_value));
        Self::from_arg_matches(&command.get_matches_from(words))
            .unwrap_or_else(|error| error.exit())
    }
}

fn is_global_flag_or_its_value(word: &OsString) -> bool {
    word.as_encoded_bytes()
        .first()
        .is_some_and(|&byte| byte == b'-' || byte.is_ascii_digit())
}

/// kpt's switches also take `=true` and `=false`, and an environment variable may say `1` or `0`.
fn with_optional_value(flag: Arg) -> Arg {
    if !matches!(flag.get_action(), ArgAction::SetTrue) {
        return flag;
    }
    flag.action(ArgAction::Set)
        .num_args(0..=1)
        .require_equals(true)
        .value_name("BOOL")
        .default_value("false")
        .hide_default_value(true)
        .default_missing_value("true")
        .value_parser(|text: &str| match text.to_lowercase().as_str() {
            "true" | "1" => Ok(true),
            "false" | "0" | "" => Ok(false),
            _ => Err("give true or false"),
        })
}

/// Ends the process as clap does for flags that do not go together.
pub(crate) fn refuse(message: &str) -> ! {
    clap::Error::raw(ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}
