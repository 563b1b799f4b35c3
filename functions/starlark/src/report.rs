//! Errors that point at the script as it was written.

use std::fmt::Write;
use std::rc::Rc;

use krm_sdk::{Context, Error};
use starlark::ErrorKind;
use starlark::codemap::FileSpan;

use crate::bounds::{MAX_CALL_DEPTH, MAX_STEPS, OUT_OF_MEMORY};
use crate::dialect::{HIDDEN, Program, RESERVED_SUFFIX};
use crate::source::Source;

/// How many frames are shown from each end of a long traceback.
const END_FRAMES: usize = 8;
const MAX_MESSAGE: usize = 4096;

/// A script that has been parsed. Its spans have its number among these as their file's name.
pub(crate) struct Parsed {
    pub(crate) source: Source,
    pub(crate) program: Program,
}

/// An offset in a script.
#[derive(Clone, Copy)]
struct Spot<'a>(&'a Source, usize);

/// An error at an offset in a script, found before it ran.
pub(crate) fn at(context: &Context, source: &Source, offset: usize, message: &str) -> Error {
    let position = source.position(offset);
    context.log(format_args!("{position}:\n{}", source.excerpt(offset)));
    source.error_at(offset, format!("{position}: {message}"))
}

/// The message goes in the result, and the traceback in the log.
pub(crate) fn of(context: &Context, error: &starlark::Error, scripts: &[Rc<Parsed>]) -> Error {
    let message = message_of(error);
    let spot_of = |span: &FileSpan| {
        let script = scripts.get(span.filename().parse::<usize>().ok()?)?;
        Some(Spot(
            &script.source,
            script
                .program
                .source_offset(span.span.begin().get() as usize),
        ))
    };
    let Some(last @ Spot(source, offset)) = error.span().and_then(spot_of) else {
        return Error::new(message);
    };
    if matches!(error.kind(), ErrorKind::Parser(_) | ErrorKind::Scope(_)) {
        return at(context, source, offset, &message);
    }

    // A frame has the name of the function that was called, and the place of the call.
    let (mut calls, mut inside) = (Vec::new(), "<toplevel>");
    for frame in &error.call_stack().frames {
        if let Some(call) = frame.location.as_ref().and_then(spot_of) {
            calls.push((call, inside));
            inside = &frame.name;
        }
    }
    let is_last =
        |(Spot(other, at), _): &(Spot<'_>, &str)| (&other.name, *at) == (&source.name, offset);
    if !calls.last().is_some_and(is_last) && !inside.starts_with(HIDDEN) {
        calls.push((last, inside));
    }
    context.log(traceback(&calls));
    match error.kind() {
        ErrorKind::Fail(_) => source.error_at(offset, message),
        _ => source.error_at(offset, format!("{}: {message}", source.position(offset))),
    }
}

fn traceback(calls: &[(Spot<'_>, &str)]) -> String {
    let mut text = "Traceback (most recent call last):".to_owned();
    let hidden = END_FRAMES..calls.len().saturating_sub(END_FRAMES);
    for (depth, &(Spot(source, offset), inside)) in calls.iter().enumerate() {
        if !hidden.contains(&depth) {
            _ = write!(
                text,
                "\n  {}: in {inside}\n{}",
                source.position(offset),
                source.excerpt(offset)
            );
        } else if depth == hidden.start {
            _ = write!(text, "\n  ... {} more calls", hidden.len());
        }
    }
    text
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
