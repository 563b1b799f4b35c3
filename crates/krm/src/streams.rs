//! Writing to stdout and stderr.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use krm_core::host::printable;
use krm_core::{Error, Result};

/// Writes data to stdout byte for byte, unless stdout is a terminal, which data must not steer.
///
/// A reader that leaves early, as `head` does, is not told why this fails.
pub(crate) fn print(text: &str) -> Result<ExitCode> {
    if io::stdout().is_terminal() {
        return print_raw(&printable(text));
    }
    print_raw(text)
}

/// As [`print`], for text that is printable already and has colours.
pub(crate) fn print_raw(text: &str) -> Result<ExitCode> {
    match io::stdout()
        .write_all(text.as_bytes())
        .and_then(|()| io::stdout().flush())
    {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(ExitCode::FAILURE),
        Err(error) => Err(Error::from(error).context("cannot write stdout")),
    }
}

/// Writes printable text to stderr, without its colours where they are not wanted. A closed stderr
/// is no reason to stop a render.
pub(crate) fn say(text: &str) {
    // Stripping writes in many pieces, and stderr has no buffer of its own.
    let mut adapted =
        anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&io::stderr()));
    let written = adapted.write_all(without_workflow_commands(text).as_bytes());
    drop(written.and_then(|()| io::stderr().write_all(&adapted.into_inner())));
}

/// GitHub Actions takes a line of a log for a command if it starts with `::` after any blanks, or
/// has `##[` anywhere. Azure Pipelines does so for `##vso[`.
pub(crate) fn without_workflow_commands(text: &str) -> String {
    let lines = text.split_inclusive('\n').map(|line| {
        let is_command = line.contains("::")
            && anstream::adapter::strip_str(line)
                .to_string()
                .trim_start()
                .starts_with("::");
        if is_command {
            line.replacen("::", ": :", 1)
        } else {
            line.to_owned()
        }
    });
    lines
        .collect::<String>()
        .replace("##[", "## [")
        .replace("##vso[", "## vso[")
}
