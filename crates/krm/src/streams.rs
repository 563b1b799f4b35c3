//! Writing to stdout and stderr.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstream::AutoStream;
use krm_core::host::printable;
use krm_core::{Error, Result};

const ESCAPE: u8 = 0x1b;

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
    let text = without_workflow_commands(text);
    // Stripping writes in many pieces, and stderr has no buffer of its own. It is also slow, so it
    // gets only the lines that have colours.
    let choice = AutoStream::choice(&io::stderr());
    let mut adapted = Vec::with_capacity(text.len());
    for line in text.split_inclusive('\n').map(str::as_bytes) {
        match line.contains(&ESCAPE) {
            true => drop(AutoStream::new(&mut adapted as &mut dyn Write, choice).write_all(line)),
            false => adapted.extend_from_slice(line),
        }
    }
    drop(io::stderr().write_all(&adapted));
}

/// GitHub Actions takes a line of a log for a command if it starts with `::` after any blanks, or
/// has `##[` anywhere. Azure Pipelines does so for `##vso[`.
pub(crate) fn without_workflow_commands(text: &str) -> String {
    if !text.contains("::") && !text.contains("##") {
        return text.to_owned();
    }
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
