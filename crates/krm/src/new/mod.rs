//! `krm new`: a crate for a new function, which builds and passes its tests at once.

mod name;
mod sdk;
mod templates;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use krm_core::{Error, Result};
use krm_engine::Registry;
use krm_package::interrupt;

use self::name::Name;
use self::sdk::Sdk;
use crate::streams;

#[derive(Args)]
pub(crate) struct New {
    /// The folder to make. Its last part is the function's name, such as require-owner
    #[arg(value_name = "NAME")]
    folder: PathBuf,
    /// What the function does
    #[arg(long, value_enum, default_value_t = Kind::Transformer)]
    kind: Kind,
    /// A checkout of krm-functions, or its git URL. By default, the checkout that you are in
    #[arg(long, value_name = "PATH|URL", env = "KRM_SDK")]
    sdk: Option<String>,
    /// Also make a `krm` of your own, with the function built in
    #[arg(long)]
    krm: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// Edits resources
    Transformer,
    /// Checks resources
    Validator,
    /// Adds resources
    Generator,
}

pub(crate) fn run(arguments: &New, registry: &Registry) -> Result<ExitCode> {
    let folder = &arguments.folder;
    let name = Name::of(folder)?;
    if arguments.krm && registry.named(name.as_str()).is_some() {
        return Err(Error::new(format!(
            "`{}` is built into krm already; choose another name",
            name.as_str()
        )));
    }
    let sdk = Sdk::find(arguments.sdk.as_deref())?;
    let mut new = templates::files(&name, arguments.kind, &sdk, arguments.krm);
    if let Some(text) = sdk.lock_file() {
        new.add("Cargo.lock", text);
    }
    let shown = folder.display();
    interrupt::install()?;
    new.write(folder)?;
    streams::print(&format!(
        "Made {shown}. The function is in src/lib.rs. To try it, run in that folder:\n\n  \
         cargo test\n  cargo build\n  krm render example --allow-exec\n"
    ))
}
