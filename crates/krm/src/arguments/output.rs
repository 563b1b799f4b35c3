//! The flags that say where the outcome of `render` and `eval` goes.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use krm_render::{Allowed, Destination, Job, Options};

use super::refuse;

#[derive(Args)]
#[group(id = "output_flags")]
#[command(next_help_heading = "Output")]
pub(crate) struct Output {
    /// Leave the files, and write a list (stdout), documents (unwrap) or a new folder
    #[arg(short, long, value_name = "stdout|unwrap|DIR", conflicts_with_all = ["check", "diff"])]
    output: Option<PathBuf>,
    /// Write nothing; print what a cluster should get
    #[arg(long, conflicts_with_all = ["output", "check", "diff"])]
    for_apply: bool,
    /// Write nothing; exit with 3 if a file would change
    #[arg(long)]
    check: bool,
    /// Write nothing; print what would change
    #[arg(long)]
    pub(crate) diff: bool,
    /// Fail on any warning, and write nothing
    #[arg(long, env = "KRM_STRICT")]
    strict: bool,
    #[command(flatten)]
    pub(crate) allow: Allow,
    /// Show what each step changes
    #[arg(long)]
    trace: bool,
    /// Print only warnings, errors and the summary
    #[arg(short, long, env = "KRM_QUIET")]
    pub(crate) quiet: bool,
    /// Also print the diagnostics on stdout, for a program to read [env: KRM_FORMAT]
    #[arg(long)]
    format: Option<Format>,
    /// Write the functions' results to DIR/results.yaml
    #[arg(long, value_name = "DIR")]
    results_dir: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Allow {
    /// Lower the errors with these codes to warnings
    #[arg(long, value_name = "CODE[,CODE]", env = "KRM_ALLOW")]
    allow: Vec<Allowed>,
}

impl Allow {
    pub(crate) fn codes(&self) -> Allowed {
        self.allow.iter().copied().collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    /// Only the text on stderr
    Text,
    /// One JSON object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

impl Format {
    pub(crate) fn of_environment() -> Self {
        match std::env::var("KRM_FORMAT").unwrap_or_default().as_str() {
            "" => Self::Text,
            name => Self::from_str(name, true)
                .unwrap_or_else(|_| refuse("KRM_FORMAT must be text, json, sarif or github")),
        }
    }
}

impl Output {
    /// Whether a flag asks for resources or a diff on stdout.
    fn prints_data(&self) -> bool {
        let is_stream = |output: &PathBuf| output == "stdout" || output == "unwrap";
        self.diff || self.for_apply || self.output.as_ref().is_some_and(is_stream)
    }

    /// Whether the resources go where they came from, which for stdin is stdout.
    pub(crate) fn is_in_place(&self) -> bool {
        self.output.is_none() && !self.check && !self.prints_data()
    }

    /// The format of the diagnostics. `KRM_FORMAT` holds for a whole CI job, so it gives way where
    /// stdout has data, be it by these flags or because `stdout_is_taken`.
    pub(crate) fn format(&self, stdout_is_taken: bool) -> Format {
        match self.format {
            Some(format) if format != Format::Text && self.prints_data() => refuse(
                "--format needs stdout for the diagnostics; leave out --diff, --for-apply and -o",
            ),
            Some(format) => format,
            None if stdout_is_taken || self.prints_data() => Format::Text,
            None => Format::of_environment(),
        }
    }

    /// A job that sends its outcome where these flags say.
    pub(crate) fn job(&self, options: Options) -> Job {
        let mut job = Job::new(options);
        job.destination = match &self.output {
            Some(output) if output == "stdout" => Destination::List,
            Some(output) if output == "unwrap" => Destination::Documents,
            Some(folder) => Destination::Folder(folder.clone()),
            None if self.for_apply => Destination::ForApply,
            None if self.check || self.diff => Destination::Nowhere {
                checks: self.check,
                shows_diff: self.diff,
            },
            None => Destination::InPlace,
        };
        job.options.allowed = self.allow.codes();
        job.traces = self.trace;
        job.is_strict = self.strict;
        job.results_folder.clone_from(&self.results_dir);
        job.leaks_memory = true;
        job
    }
}
