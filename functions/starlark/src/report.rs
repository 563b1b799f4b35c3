//! Errors that point at the script as it was written.

use std::fmt::Write;

use krm_sdk::{Context, Error};
use starlark::ErrorKind;
use starlark::codemap::FileSpan;

use crate::bounds::{MAX_CALL_DEPTH, MAX_STEPS, OUT_OF_MEMORY};
use crate::config::Script;
use crate::dialect::{HIDDEN, Program, RESERVED_SUFFIX};

/// How many frames are shown from each end of a long traceback.
const END_FRAMES: usize = 8;
const MAX_MESSAGE: usize = 4096;

/// The message goes in the result, and the traceback in the log.
pub(crate) struct Reporter<'a> {
    pub(crate) script: &'a Script,
    pub(crate) context: &'a Context,
}

impl Reporter<'_> {
    /// An error at an offset in the script, found before it ran.
    pub(crate) fn at(&self, offset: usize, message: &str) -> Error {
        self.context.log(format_args!(
            "{}:\n{}",
            self.position(offset),
            self.excerpt(offset)
        ));
        self.placed(format!("{}: {message}", self.position(offset)), offset)
    }

    pub(crate) fn of(&self, error: &starlark::Error, program: &Program) -> Error {
        let message = message_of(error);
        let offset = |span: &FileSpan| program.source_offset(span.span.begin().get() as usize);
        let Some(last) = error.span().map(offset) else {
            return Error::new(message);
        };
        if matches!(error.kind(), ErrorKind::Parser(_) | ErrorKind::Scope(_)) {
            return self.at(last, &message);
        }

        // A frame has the name of the function that was called, and the place of the call.
        let (mut calls, mut inside) = (Vec::new(), "<toplevel>");
        for frame in &error.call_stack().frames {
            if let Some(call) = frame.location.as_ref().map(offset) {
                calls.push((call, inside));
                inside = &frame.name;
            }
        }
        if calls.last().is_none_or(|&(call, _)| call != last) && !inside.starts_with(HIDDEN) {
            calls.push((last, inside));
        }
        self.context.log(self.traceback(&calls));
        match error.kind() {
            ErrorKind::Fail(_) => self.placed(message, last),
            _ => self.placed(format!("{}: {message}", self.position(last)), last),
        }
    }

    /// An error that points at the script's line in the file that holds it.
    fn placed(&self, message: String, offset: usize) -> Error {
        let config = &self.script.config;
        let field = if config.kind() == "ConfigMap" {
            "data.source"
        } else {
            "source"
        };
        let (head, _, line) = self.line_at(offset);
        match config.at(field) {
            Some(source) => Error::in_script(message, source, line, head.chars().count() + 1),
            None => Error::new(message),
        }
    }

    fn traceback(&self, calls: &[(usize, &str)]) -> String {
        let mut text = "Traceback (most recent call last):".to_owned();
        let hidden = END_FRAMES..calls.len().saturating_sub(END_FRAMES);
        for (depth, &(offset, inside)) in calls.iter().enumerate() {
            if !hidden.contains(&depth) {
                _ = write!(
                    text,
                    "\n  {}: in {inside}\n{}",
                    self.position(offset),
                    self.excerpt(offset)
                );
            } else if depth == hidden.start {
                _ = write!(text, "\n  ... {} more calls", hidden.len());
            }
        }
        text
    }

    /// The text of its line before and from an offset, and the line's number.
    fn line_at(&self, offset: usize) -> (&str, &str, usize) {
        let (before, after) = self
            .script
            .source
            .split_at(self.script.source.floor_char_boundary(offset));
        let (head, tail) = (before.rsplit('\n').next(), after.split('\n').next());
        (
            head.unwrap_or_default(),
            tail.unwrap_or_default(),
            before.matches('\n').count() + 1,
        )
    }

    fn position(&self, offset: usize) -> String {
        let (head, _, line) = self.line_at(offset);
        format!("{}:{line}:{}", self.script.name, head.chars().count() + 1)
    }

    fn excerpt(&self, offset: usize) -> String {
        let (head, tail, _) = self.line_at(offset);
        let head = head[head.ceil_char_boundary(head.len().saturating_sub(100))..].trim_start();
        let line = format!("{head}{}", &tail[..tail.floor_char_boundary(100)]).replace('\t', " ");
        format!("    {line}\n    {}^", " ".repeat(head.chars().count()))
    }
}

fn message_of(error: &starlark::Error) -> String {
    let mut text = error
        .without_diagnostic()
        .to_string()
        .replace(&format!("{RESERVED_SUFFIX}`"), "`");
    match error.kind() {
        ErrorKind::Fail(reason) => return format!("fail: {reason}"),
        ErrorKind::StackOverflow(_) if error.call_stack().frames.len() >= MAX_CALL_DEPTH / 2 => {
            return format!(
                "stack overflow: calls are nested more than {MAX_CALL_DEPTH} deep; is a recursion endless?"
            );
        }
        _ if text.starts_with("Execution duration limit") => {
            return format!("the script passed its limit of {MAX_STEPS} steps; is a loop endless?");
        }
        _ if text.starts_with("Heap memory limit") => return OUT_OF_MEMORY.to_owned(),
        _ => {}
    }
    if text.len() > MAX_MESSAGE {
        text.truncate(text.floor_char_boundary(MAX_MESSAGE));
        text += "...";
    }
    text
}
