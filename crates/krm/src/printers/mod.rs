//! The formats in which a run is told. Each is one file, over the same events.

mod github;
mod json;
mod sarif;
mod terminal;
mod wording;

use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use krm_core::Result;
use krm_package::paths::from_working_folder;
use krm_render::{Code, Diagnostic, Event, Location, Summary, Verdict};

pub(crate) use self::terminal::{Detail, report};
use crate::arguments::Format;

/// `--check` found a file to change, or `--compare` a difference. A failure is 1, and a wrong
/// command line 2.
const DIFFERS: u8 = 3;

/// Shows the events of a run. A printer decides nothing.
pub(crate) trait Printer {
    fn print(&mut self, event: &Event);

    /// Ends the output. It fails, or gives a failing code, if stdout could not be written.
    fn finish(&mut self) -> Result<ExitCode>;
}

/// Does some work, tells its events on the terminal and in `format`, and gives the exit code.
pub(crate) fn tell(
    format: Format,
    detail: Detail,
    work: impl FnOnce(&mut dyn FnMut(Event)) -> Result<Verdict>,
) -> Result<ExitCode> {
    let mut printers: Vec<Box<dyn Printer>> = vec![Box::new(terminal::Terminal::new(detail))];
    match format {
        Format::Text => {}
        Format::Json => printers.push(Box::new(json::Json::new(detail != Detail::Problems))),
        Format::Sarif => printers.push(Box::<sarif::Sarif>::default()),
        Format::Github => printers.push(Box::<github::Github>::default()),
    }
    let mut listener = |event: Event| {
        printers
            .iter_mut()
            .for_each(|printer| printer.print(&event))
    };
    // A program that reads stdout must also learn of an error that comes before the run.
    let verdict = work(&mut listener).unwrap_or_else(|error| {
        listener(Event::Diagnostic(
            Diagnostic::new(Code::Usage, error.finding()).into(),
        ));
        failed(&mut listener)
    });

    let mut code = match verdict {
        Verdict::Passed => ExitCode::SUCCESS,
        Verdict::Differs => DIFFERS.into(),
        Verdict::Failed => ExitCode::FAILURE,
    };
    for printer in &mut printers {
        if printer.finish()? != ExitCode::SUCCESS {
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

/// Ends a run that has failed before it started.
pub(crate) fn failed(listener: &mut dyn FnMut(Event)) -> Verdict {
    let mut summary = Summary::default();
    summary.verdict = Verdict::Failed;
    listener(Event::Finished(summary));
    Verdict::Failed
}

/// Where a program should show a diagnostic: at its own place, or else at its step in the Kptfile.
fn place_of(diagnostic: &Diagnostic) -> Option<&Location> {
    diagnostic
        .location
        .as_ref()
        .or_else(|| diagnostic.step.as_ref()?.location.as_ref())
}

/// A path from the working folder, with slashes and without `.` or an inner `..`.
fn plain_path(path: &str) -> String {
    let mut plain = PathBuf::new();
    let absolute = std::path::absolute(Path::new(path)).unwrap_or_else(|_| path.into());
    for component in absolute.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    from_working_folder(&plain)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// The message with the resource and the field in front, for a format that has no place for them.
fn full_message(diagnostic: &Diagnostic) -> String {
    let mut without_location = diagnostic.clone();
    without_location.location = None;
    without_location.to_string()
}

/// Prints a JSON document. `##[` would start a workflow command even inside a string.
fn print_json(document: &serde_json::Value) -> Result<ExitCode> {
    crate::streams::print(&(document.to_string().replace("##[", "##\\u005b") + "\n"))
}
