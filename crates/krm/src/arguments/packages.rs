//! The commands that fetch and update packages, which are those of `kpt pkg`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use krm_upstream::Strategy;

use super::{Execution, Format};

#[derive(Subcommand)]
pub(crate) enum PackageCommand {
    /// Copy a package from a git repository
    Get {
        /// The package, as REPOSITORY.git/FOLDER@REF
        source: String,
        /// The new folder, or an existing one to put it in
        #[arg(default_value = ".")]
        destination: PathBuf,
        /// How later updates treat local edits
        #[arg(long, default_value = "resource-merge")]
        strategy: Strategy,
        /// Put each package's name in its package context
        #[arg(long)]
        for_deployment: bool,
        /// How long one run of git may take
        #[arg(
            long,
            value_name = "SECONDS",
            env = "KRM_TIMEOUT",
            default_value_t = 300
        )]
        timeout: u32,
    },
    /// Merge upstream's changes into a fetched package
    Update(Update),
    /// Show how a fetched package differs from its upstream
    Diff {
        /// The package, and perhaps a ref to compare with
        #[arg(default_value = ".", value_name = "PATH[@REF]")]
        package: String,
        /// Your edits, upstream's changes, your files beside upstream's, or the first two [default: local, or combined with a ref]
        #[arg(long, value_name = "TYPE", value_parser = ["local", "remote", "combined", "3way"])]
        diff_type: Option<String>,
        /// Let Kptfiles run programs of this machine
        #[arg(long, env = "KRM_ALLOW_EXEC")]
        allow_exec: bool,
        #[command(flatten)]
        execution: Execution,
    },
    /// Make a folder a package
    Init {
        /// The folder
        #[arg(default_value = ".")]
        folder: PathBuf,
        /// What the package is for
        #[arg(long)]
        description: Option<String>,
    },
}

#[derive(Args)]
pub(crate) struct Update {
    /// The package, and perhaps the ref to move to
    #[arg(default_value = ".", value_name = "PATH[@REF]")]
    pub(crate) package: String,
    /// Update every package below the folder, each to the ref that its Kptfile has
    #[arg(short, long)]
    pub(crate) recursive: bool,
    /// How to treat local edits [default: as the Kptfile says]
    #[arg(long)]
    pub(crate) strategy: Option<Strategy>,
    /// What to do where both sides changed the same thing
    #[arg(long, value_name = "WHAT", default_value = "stop", value_parser = ["stop", "local", "upstream", "markers"])]
    pub(crate) on_conflict: String,
    /// Write nothing; exit with 3 if the upstream has moved
    #[arg(long)]
    pub(crate) check: bool,
    /// Write nothing; print what would change
    #[arg(long)]
    pub(crate) diff: bool,
    /// Also print the diagnostics on stdout, for a program to read [env: KRM_FORMAT]
    #[arg(long, conflicts_with = "diff")]
    pub(crate) format: Option<Format>,
    /// Let Kptfiles run programs of this machine
    #[arg(long, env = "KRM_ALLOW_EXEC")]
    pub(crate) allow_exec: bool,
    #[command(flatten)]
    pub(crate) execution: Execution,
}
