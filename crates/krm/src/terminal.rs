//! Writing for the person at the terminal.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use krm_sdk::{Error, Finding, Result};

#[derive(Clone, Copy)]
pub(crate) enum Colour {
    Bold = 1,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Cyan = 36,
}

/// Colours text if its stream shows colour.
#[derive(Clone, Copy)]
pub(crate) struct Painter(bool);

impl Painter {
    pub(crate) fn of(stream: &impl IsTerminal) -> Self {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        Self(!is_set("NO_COLOR") && (is_set("CLICOLOR_FORCE") || stream.is_terminal()))
    }

    pub(crate) fn paint(self, colour: Colour, text: &str) -> String {
        if self.0 {
            format!("\x1b[{}m{text}\x1b[0m", colour as u8)
        } else {
            text.to_owned()
        }
    }

    pub(crate) fn diff(self, diff: &str) -> String {
        let lines = diff
            .split_terminator('\n')
            .map(|line| match line.as_bytes() {
                [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => {
                    self.paint(Colour::Bold, line)
                }
                [b'-', ..] => self.paint(Colour::Red, line),
                [b'+', ..] => self.paint(Colour::Green, line),
                [b'@', ..] => self.paint(Colour::Cyan, line),
                _ => line.to_owned(),
            });
        lines.map(|line| line + "\n").collect()
    }
}

/// A reader that leaves early, as `head` does, is not told why this fails.
pub(crate) fn print(text: &str) -> Result<ExitCode> {
    match io::stdout()
        .write_all(text.as_bytes())
        .and_then(|()| io::stdout().flush())
    {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(ExitCode::FAILURE),
        Err(error) => Err(Error::from(error).context("cannot write stdout")),
    }
}

/// Writes to stderr. A closed one is no reason to stop a render.
pub(crate) fn say(text: &str) {
    drop(io::stderr().write_all(text.as_bytes()));
}

pub(crate) fn report(error: &Error) {
    let label = Painter::of(&io::stderr()).paint(Colour::Red, "error");
    say(&format!(
        "{label}: {}\n{}",
        printable(&error.to_string()),
        excerpt(error.finding(), "  ")
    ));
}

/// Text from packages and functions must not steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ")
}

/// The line that a result is about, with a mark under its column. Nothing for a document that may be a Secret.
pub(crate) fn excerpt(finding: &Finding, indent: &str) -> String {
    const WIDTH: usize = 120;
    let lines = finding.position().and_then(|position| {
        let text = std::fs::read_to_string(position.source.as_ref()?).ok()?;
        let may_be_secret = match finding
            .resource_ref
            .as_ref()
            .map(|resource| resource.kind.as_str())
        {
            Some(kind) if kind != "List" => {
                kind == "Secret" || text.lines().nth(position.line - 1)?.contains("Secret")
            }
            _ => text.contains("Secret"),
        };
        let skipped = position.column.saturating_sub(WIDTH * 2 / 3);
        let line = text
            .trim_start_matches('\u{feff}')
            .lines()
            .nth(position.line - 1)
            .filter(|_| !may_be_secret)?;
        let line = printable(&line.chars().skip(skipped).take(WIDTH).collect::<String>())
            .replace('\t', " ");
        let (number, column) = (position.line.to_string(), position.column - skipped);
        Some(format!(
            "{indent}{number} | {line}\n{indent}{:width$} | {:>column$}\n",
            "",
            "^",
            width = number.len()
        ))
    });
    lines.unwrap_or_default()
}
