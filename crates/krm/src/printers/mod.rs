//! The formats in which a run is told. Each is one file, over the same events.

mod terminal;

use std::process::ExitCode;

use krm_render::{Event, Verdict};
use krm_sdk::Result;

pub(crate) use self::terminal::{Terminal, report};

/// `--check` found a file to change, or `--compare` a difference. A failure is 1, and a wrong
/// command line 2.
const DIFFERS: u8 = 3;

/// Shows the events of a run. A printer decides nothing.
pub(crate) trait Printer {
    fn print(&mut self, event: &Event);

    /// Ends the output. It fails, or gives a failing code, if stdout could not be written.
    fn finish(&mut self) -> Result<ExitCode>;
}

/// Ends the printer's output, and gives the exit code of the run.
pub(crate) fn exit_code(verdict: Verdict, printer: &mut dyn Printer) -> Result<ExitCode> {
    let of_printing = printer.finish()?;
    Ok(match verdict {
        Verdict::Passed => of_printing,
        Verdict::Differs => DIFFERS.into(),
        Verdict::Failed => ExitCode::FAILURE,
    })
}
