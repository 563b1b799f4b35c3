//! Telling a person how the steps go, in kpt's words.

use std::fmt::{Display, Write};
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use krm_render::{Code, Diagnostic, Event, PlannedStep, StepOutcome, StepReport, Summary, Verdict};
use krm_sdk::host::printable;
use krm_sdk::{Error, Result, Severity};

use super::Printer;
use crate::streams::{self, say};

const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

/// Progress and diagnostics go to stderr, and data to stdout.
pub(crate) struct Terminal {
    /// On a terminal the line of a running step is wiped when the step ends.
    is_interactive: bool,
    has_started_a_step: bool,
    /// How writing stdout has gone.
    printed: Result<ExitCode>,
}

impl Terminal {
    pub(crate) fn new() -> Self {
        Self {
            is_interactive: io::stderr().is_terminal(),
            has_started_a_step: false,
            printed: Ok(ExitCode::SUCCESS),
        }
    }

    fn note_printing(&mut self, outcome: Result<ExitCode>) {
        if matches!(self.printed, Ok(ExitCode::SUCCESS)) {
            self.printed = outcome;
        }
    }
}

impl Printer for Terminal {
    fn print(&mut self, event: &Event) {
        match event {
            Event::PackageStarted(name) => {
                let gap = if self.has_started_a_step { "\n" } else { "" };
                say(&format!("{gap}Package \"{}\":\n", one_line(name)));
            }
            Event::StepStarted {
                step,
                number,
                total,
                ..
            } => {
                self.has_started_a_step = true;
                let line = format!("[RUNNING] \"{}\"", one_line(&step.function));
                if self.is_interactive {
                    // Without wrapping, so that it stays one line.
                    move_cursor(&format!("\x1b[?7l{number}/{total} {line}\x1b[?7h"));
                } else {
                    say(&(line + "\n"));
                }
            }
            Event::StepFinished(report) => {
                if self.is_interactive {
                    move_cursor("\r\x1b[K");
                }
                say(&step_report(report));
            }
            Event::StepTraced(diff) if diff.is_empty() => say("  No change.\n"),
            Event::StepTraced(diff) => say(&coloured_diff(diff)),
            Event::StepCompared(differences) => say(&comparison(differences)),
            Event::Planned { package, steps, .. } => {
                self.note_printing(streams::print(&plan(package, steps)));
            }
            Event::Diagnostic(diagnostic) => say(&diagnostic_text(diagnostic)),
            Event::Output(text) => self.note_printing(streams::print(text)),
            Event::Diff(diff) => {
                self.note_printing(match anstream::AutoStream::choice(&io::stdout()) {
                    anstream::ColorChoice::Never => streams::print(diff),
                    _ => streams::print_raw(&coloured_diff(diff)),
                });
            }
            Event::ResultsWritten(path) => {
                say(&format!(
                    "For complete results, see {}\n",
                    one_line(path.display())
                ));
            }
            Event::Finished(summary) => say(&closing_lines(summary)),
            _ => {}
        }
    }

    fn finish(&mut self) -> Result<ExitCode> {
        self.printed.clone()
    }
}

/// Tells of an error that ends the program before or after a run.
pub(crate) fn report(error: &Error) {
    say(&format!(
        "{RED}error{RED:#}: {}\n",
        printable(&error.to_string())
    ));
}

/// These sequences are no colours, so they are written even where colours are not wanted.
fn move_cursor(sequence: &str) {
    drop(io::Write::write_all(&mut io::stderr(), sequence.as_bytes()));
}

/// Text from a package must not steer the terminal, nor pass for a line of ours.
fn one_line(text: impl Display) -> String {
    text.to_string().replace(char::is_control, " ")
}

fn indented(text: &str, indent: &str) -> String {
    text.lines()
        .map(|line| format!("{indent}{}\n", printable(line)))
        .collect()
}

fn style_of(severity: Severity) -> Style {
    match severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Info => Style::new(),
    }
}

fn step_report(report: &StepReport) -> String {
    let (style, verdict) = match report.outcome {
        StepOutcome::Passed => (GREEN, "[PASS]"),
        StepOutcome::Failed => (RED, "[FAIL]"),
        StepOutcome::Skipped => (YELLOW, "[SKIPPED]"),
    };
    let selected = report
        .selected
        .map(|count| format!(" on {count} resource(s)"));
    let mut text = format!(
        "{style}{verdict}{style:#} \"{}\"{} in {}ms ({})\n",
        one_line(&report.step.function),
        selected.unwrap_or_default(),
        report.elapsed.as_millis(),
        one_line(&report.executor),
    );
    if !report.results.is_empty() {
        text += "  [Results]:\n";
        text.extend(report.results.iter().map(result_lines));
    }
    if !report.log.trim().is_empty() {
        text += &format!("  Stderr:\n{}", indented(&report.log, "    "));
    }
    match &report.failure {
        Some(failure) if failure.code != Code::FunctionFailed => {
            _ = write!(
                text,
                "  Error: {}\n{}",
                one_line(failure),
                excerpt(failure, "    ")
            );
        }
        _ if report.exit_code != 0 => _ = writeln!(text, "  Exit code: {}", report.exit_code),
        _ => {}
    }
    text
}

fn result_lines(result: &Diagnostic) -> String {
    let style = style_of(result.severity);
    let mut text = format!("    {style}[{}]{style:#}", result.severity);
    text.extend(
        result
            .resource
            .iter()
            .map(|resource| format!(" {}", one_line(resource))),
    );
    text.extend(
        result
            .field
            .iter()
            .map(|field| format!(" {}", one_line(field))),
    );
    _ = writeln!(text, ": {}", one_line(&result.message));
    if let Some(location) = &result.location
        && result.severity != Severity::Info
        && location.line.is_some()
    {
        _ = write!(
            text,
            "      at {}\n{}",
            one_line(location),
            excerpt(result, "      ")
        );
    }
    text
}

fn diagnostic_text(diagnostic: &Diagnostic) -> String {
    if let (Code::WouldChange, Some(location)) = (diagnostic.code, &diagnostic.location) {
        return format!("Would change {}\n", one_line(location));
    }
    let style = style_of(diagnostic.severity);
    format!(
        "{style}{}{style:#}: {}\n{}",
        diagnostic.severity,
        one_line(diagnostic),
        excerpt(diagnostic, "  ")
    )
}

/// The line that a diagnostic is about, with a mark under its column.
fn excerpt(diagnostic: &Diagnostic, indent: &str) -> String {
    let Some(excerpt) = &diagnostic.excerpt else {
        return String::new();
    };
    let line = one_line(&excerpt.text);
    let start = line
        .char_indices()
        .nth(excerpt.offset)
        .map_or(line.len(), |(start, _)| start);
    let level = if diagnostic.severity == Severity::Error {
        Level::ERROR
    } else {
        Level::WARNING
    };
    let snippet = Snippet::source(&line)
        .line_start(excerpt.line)
        .annotation(AnnotationKind::Primary.span(start..start));
    let rendered = Renderer::styled().render(&[Group::with_level(level).element(snippet)]);
    rendered
        .lines()
        .map(|line| format!("{indent}{line}\n"))
        .collect()
}

fn comparison(differences: &[Diagnostic]) -> String {
    if differences.is_empty() {
        return "  The image gives the same data.\n".to_owned();
    }
    let lines = differences
        .iter()
        .map(|difference| indented(&difference.to_string(), "    "));
    format!("  The image differs:\n{}", lines.collect::<String>())
}

fn plan(package: &str, steps: &[PlannedStep]) -> String {
    let mut text = format!("Package \"{}\":\n", one_line(package));
    for planned in steps {
        let stage = planned.stage.key().trim_end_matches('s');
        let (function, executor) = (
            one_line(&planned.step.function),
            one_line(&planned.executor),
        );
        _ = writeln!(text, "  {stage} \"{function}\": {executor}");
        if let Some(obstacle) = &planned.obstacle {
            _ = writeln!(text, "    {}", one_line(obstacle));
        }
    }
    text
}

fn coloured_diff(diff: &str) -> String {
    let coloured = diff.split_terminator('\n').map(|line| {
        let style = match line.as_bytes() {
            [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => Style::new().bold(),
            [b'-', ..] => RED,
            [b'+', ..] => GREEN,
            [b'@', ..] => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", printable(line))
    });
    coloured.collect()
}

fn closing_lines(summary: &Summary) -> String {
    let Summary {
        functions,
        packages,
        ..
    } = summary;
    let count = format!("{functions} function(s) in {packages} package(s)");
    let mut text = match summary.verdict {
        _ if !summary.is_saved || *packages == 0 && summary.verdict != Verdict::Failed => {
            String::new()
        }
        Verdict::Failed if *functions > 0 => format!("Partially executed {count}.\n"),
        Verdict::Failed => format!("Failed to execute any functions in {packages} package(s).\n"),
        _ => format!("Successfully executed {count}.\n"),
    };
    if let Some(step) = &summary.failed_step {
        _ = writeln!(text, "{RED}error{RED:#}: {}", one_line(step));
    }
    text
}
