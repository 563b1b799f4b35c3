//! Faults and deferrals, for the person at the terminal.

use std::io::Write;

use hcl_compose::{Deferral, Fatal};
use hcl_lang::{Diagnostic, Sources, Span};

/// A closed stderr is no reason to fail.
pub(crate) fn tell(text: &str) {
    drop(std::io::stderr().write_all(text.as_bytes()));
}

fn excerpt(sources: &Sources, span: Span) -> String {
    sources
        .excerpt(span)
        .lines()
        .map(|line| format!("\t   {line}\n"))
        .collect()
}

fn explain(sources: &Sources, fault: &Diagnostic) -> String {
    let mut text = sources.describe(fault) + "\n";
    if let Some(span) = fault.span {
        text += &excerpt(sources, span);
    }
    if let Some(nearest) = &fault.nearest {
        text += &format!("\t   Did you mean \"{nearest}\"?\n");
    }
    text
}

/// Tells each fault, and returns the error that sums them up.
pub(crate) fn failure(fatal: &Fatal, summary: &'static str) -> anyhow::Error {
    for fault in &fatal.errors {
        error(fatal.sources(), fault);
    }
    anyhow::Error::msg(summary)
}

pub(crate) fn warning(sources: &Sources, fault: &Diagnostic) {
    tell(&format!("Warning: {}", explain(sources, fault)));
}

pub(crate) fn error(sources: &Sources, fault: &Diagnostic) {
    tell(&format!("\t ERROR: {}", explain(sources, fault)));
}

pub(crate) fn deferral(sources: &Sources, deferral: &Deferral) {
    let block = format!("{} {}", deferral.kind, deferral.name);
    let mut text = format!(
        "Deferred: {}, at {}\n",
        block.trim_end(),
        sources.range(deferral.span)
    );
    for error in &deferral.errors {
        text += &format!("\t {}", explain(sources, error));
    }
    let has_failed = |span: &&Span| {
        deferral
            .errors
            .iter()
            .any(|error| error.expression == Some(**span))
    };
    for &span in deferral.unknown.iter().filter(|span| !has_failed(span)) {
        text += &format!(
            "\t {}: {} is not known yet\n",
            sources.range(span),
            sources.text(span)
        );
        text += &excerpt(sources, span);
    }
    if deferral.errors.is_empty() && deferral.unknown.is_empty() {
        for line in deferral.message.lines().skip(1) {
            text += &format!("\t {line}\n");
        }
        text += &excerpt(sources, deferral.span);
    }
    tell(&text);
}
