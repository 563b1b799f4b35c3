//! The errors and warnings as workflow commands, which GitHub Actions shows beside the lines.

use std::process::ExitCode;

use krm_core::host::printable;
use krm_core::{Result, Severity};
use krm_render::{Code, Diagnostic, Event};

use super::{Printer, full_message, place_of, plain_path};
use crate::streams;

#[derive(Default)]
pub(super) struct Github {
    failures: String,
    /// GitHub shows only ten errors, so stale files come after what has failed.
    stale_files: String,
}

impl Printer for Github {
    fn print(&mut self, event: &Event) {
        let problems = event
            .diagnostics()
            .filter(|it| it.severity != Severity::Info);
        for diagnostic in problems {
            match diagnostic.code {
                Code::WouldChange => self.stale_files += &command_for(diagnostic),
                _ => self.failures += &command_for(diagnostic),
            }
        }
    }

    fn finish(&mut self) -> Result<ExitCode> {
        streams::print(&[&*self.failures, &self.stale_files].concat())
    }
}

fn command_for(diagnostic: &Diagnostic) -> String {
    let mut properties = Vec::new();
    if let Some(place) = place_of(diagnostic) {
        let file = escaped(&plain_path(&place.file))
            .replace(':', "%3A")
            .replace(',', "%2C");
        properties.push(format!("file={file}"));
        properties.extend(place.line.map(|line| format!("line={line}")));
        properties.extend(place.column.map(|column| format!("col={column}")));
    }
    properties.push(format!("title=krm {}", diagnostic.code.name()));
    let message = escaped(&full_message(diagnostic));
    format!(
        "::{} {}::{message}\n",
        diagnostic.severity,
        properties.join(",")
    )
}

/// A line break would end the command, and let the text start another.
fn escaped(text: &str) -> String {
    let one_line = text
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A");
    printable(&one_line).replace("##[", "## [")
}
