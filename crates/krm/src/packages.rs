//! `krm pkg get`, `update`, `diff` and `init`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use krm_core::{Finding, Result, Severity};
use krm_engine::Registry;
use krm_package::{Packages, interrupt};
use krm_render::{Code, Diagnostic, Event, Options, Summary, Verdict};
use krm_upstream::merge::OnConflict;
use krm_upstream::{Comparison, Mode, Session};

use crate::arguments::{Format, PackageCommand, Update, refuse};
use crate::printers::{self, Detail};

pub(crate) fn run(command: PackageCommand, registry: Registry) -> Result<ExitCode> {
    let format = match &command {
        PackageCommand::Update(update) if !update.diff => {
            update.format.unwrap_or_else(Format::of_environment)
        }
        _ => Format::Text,
    };
    printers::tell(format, Detail::Steps, |listener| {
        interrupt::install()?;
        let mut summary = Summary::default();
        summary.verdict = carry_out(command, registry, listener)?;
        listener(Event::Finished(summary.clone()));
        Ok(summary.verdict)
    })
}

fn carry_out(
    command: PackageCommand,
    registry: Registry,
    listener: &mut dyn FnMut(Event),
) -> Result<Verdict> {
    match command {
        PackageCommand::Update(arguments) => return update(&arguments, registry, listener),
        PackageCommand::Get {
            source,
            destination,
            strategy,
            for_deployment,
            timeout,
        } => {
            let mut options = Options::new(registry);
            options.time_limit = Duration::from_secs(timeout.into());
            Session::new(options, listener).get(&source, &destination, strategy, for_deployment)?;
        }
        PackageCommand::Diff {
            package,
            diff_type,
            allow_exec,
            execution,
        } => {
            let (folder, reference) = path_and_ref(&package);
            let comparisons: &[_] = match (diff_type.as_deref(), reference) {
                (Some("local"), _) | (None, None) => &[Comparison::Local],
                (Some("remote"), _) => &[Comparison::Remote],
                (Some("3way"), _) => &[Comparison::Local, Comparison::Remote],
                _ => &[Comparison::Combined],
            };
            Session::new(execution.options(registry, allow_exec)?, listener).diff(
                &folder,
                reference,
                comparisons,
            )?;
        }
        PackageCommand::Init {
            folder,
            description,
        } => {
            for file in krm_upstream::init(&folder, description.as_deref())? {
                let note = Finding::new(Severity::Info, format!("wrote {file}"));
                listener(Event::Diagnostic(
                    Diagnostic::new(Code::Updated, &note).into(),
                ));
            }
        }
    }
    Ok(Verdict::Passed)
}

fn update(
    arguments: &Update,
    registry: Registry,
    listener: &mut dyn FnMut(Event),
) -> Result<Verdict> {
    let (folder, reference) = path_and_ref(&arguments.package);
    let folders = match arguments.recursive {
        true if reference.is_some() => {
            refuse("with --recursive each package follows its own ref; leave out @REF")
        }
        true => Packages::find(&[folder], true)?.folders,
        false => vec![folder],
    };
    let on_conflict = match arguments.on_conflict.as_str() {
        "local" => OnConflict::Local,
        "upstream" => OnConflict::Upstream,
        "markers" => OnConflict::Markers,
        _ => OnConflict::Stop,
    };
    let mode = match (arguments.check, arguments.diff) {
        (false, false) => Mode::Write,
        (checks, shows_diff) => Mode::Preview { checks, shows_diff },
    };
    let options = arguments
        .execution
        .options(registry, arguments.allow_exec)?;
    Session::new(options, listener).update(
        &folders,
        reference,
        arguments.strategy,
        (on_conflict, mode),
    )
}

/// A folder may have an `@` in its name too.
fn path_and_ref(text: &str) -> (PathBuf, Option<&str>) {
    match text.rsplit_once('@').filter(|_| !Path::new(text).is_dir()) {
        Some(("", reference)) => (".".into(), Some(reference)),
        Some((path, reference)) => (path.into(), Some(reference)),
        None => (text.into(), None),
    }
}
