//! The text of each event for a person, in kpt's words where kpt has them.

use std::fmt::{Display, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use krm_core::Severity;
use krm_core::host::printable;
use krm_render::{
    Code, Diagnostic, PlannedStep, Skip, StepOutcome, StepReport, Summary, Totals, Verdict,
};

const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

/// Text from a package must not steer the terminal, nor pass for a line of ours.
pub(super) fn one_line(text: impl Display) -> String {
    cleaned(text.to_string())
}

fn cleaned(text: String) -> String {
    // With no early exit this compiles to vector instructions.
    if text.bytes().fold(true, |is_plain, byte| {
        is_plain & (b' '..=b'~').contains(&byte)
    }) {
        return text;
    }
    text.replace(char::is_control, " ")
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

pub(super) fn step_report(report: &StepReport, shows_info: bool) -> String {
    let (style, verdict) = match report.outcome {
        StepOutcome::Passed => (GREEN, "[PASS]"),
        StepOutcome::Failed => (RED, "[FAIL]"),
        StepOutcome::Skipped(_) => (YELLOW, "[SKIPPED]"),
    };
    if report.outcome == StepOutcome::Skipped(Skip::Condition) {
        let function = one_line(&report.step.function);
        return format!("{style}{verdict}{style:#} \"{function}\" (celCondition not met)\n");
    }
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
    let results = report
        .results
        .iter()
        .filter(|it| shows_info || it.severity != Severity::Info);
    for (position, result) in results.enumerate() {
        if position == 0 {
            text += "  [Results]:\n";
        }
        write_result(&mut text, result);
    }
    if !report.log.trim().is_empty() && (shows_info || report.outcome == StepOutcome::Failed) {
        text += &format!("  Stderr:\n{}", indented(&report.log, "    "));
    }
    match &report.failure {
        Some(failure) if failure.code != Code::FunctionFailed => {
            _ = write!(
                text,
                "  Error: {}{}\n{}",
                one_line(failure),
                code_of(failure),
                excerpt(failure, "    ")
            );
        }
        _ if report.exit_code != 0 => _ = writeln!(text, "  Exit code: {}", report.exit_code),
        _ => {}
    }
    text
}

/// ` [broken-link]`, for an error or a warning whose code says more than where it came from.
fn code_of(diagnostic: &Diagnostic) -> String {
    if diagnostic.severity == Severity::Info || diagnostic.code == Code::FunctionResult {
        return String::new();
    }
    format!(" [{}]", diagnostic.code.name())
}

fn write_result(text: &mut String, result: &Diagnostic) {
    const USUAL_LINE: usize = 160;
    let style = style_of(result.severity);
    let mut line = String::with_capacity(USUAL_LINE);
    if let Some(resource) = &result.resource {
        _ = write!(line, " {resource}");
    }
    if let Some(field) = &result.field {
        line.extend([" ", field]);
    }
    line.extend([": ", &result.message, &code_of(result)]);
    _ = writeln!(
        text,
        "    {style}[{}]{style:#}{}",
        result.severity,
        cleaned(line)
    );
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
}

pub(super) fn diagnostic_text(diagnostic: &Diagnostic) -> String {
    if let (Code::WouldChange, Some(location)) = (diagnostic.code, &diagnostic.location) {
        return format!("Would change {}\n", one_line(&location.file));
    }
    let label = match diagnostic.severity {
        Severity::Info if diagnostic.code == Code::NearlyBuiltIn => "hint".to_owned(),
        severity => severity.to_string(),
    };
    let style = style_of(diagnostic.severity);
    format!(
        "{style}{label}{style:#}: {}{}\n{}",
        one_line(diagnostic),
        code_of(diagnostic),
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

pub(super) fn comparison(differences: &[Diagnostic]) -> String {
    if differences.is_empty() {
        return "  The image gives the same data.\n".to_owned();
    }
    let lines = differences
        .iter()
        .map(|difference| indented(&difference.to_string(), "    "));
    format!("  The image differs:\n{}", lines.collect::<String>())
}

pub(super) fn plan(package: &str, steps: &[PlannedStep]) -> String {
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

pub(super) fn coloured_diff(diff: &str) -> String {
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

pub(super) fn error_line(message: &str) -> String {
    format!("{RED}error{RED:#}: {}\n", printable(message))
}

/// The end of a run on one package or folder.
pub(super) fn closing_lines(summary: &Summary) -> String {
    let Summary {
        functions,
        packages,
        ..
    } = summary;
    let count = format!("{functions} function(s) in {packages} package(s)");
    let text = match (summary.verdict, summary.is_saved) {
        (Verdict::Failed, true) if *functions > 0 => format!("Partially executed {count}.\n"),
        (Verdict::Failed, true) => {
            format!("Failed to execute any functions in {packages} package(s).\n")
        }
        (Verdict::Failed, false) => String::new(),
        (_, true) if *packages > 0 => format!("Successfully executed {count}.\n"),
        (_, true) => String::new(),
        (_, false) => match summary.changed_files {
            Some(0) if *packages > 0 => "The package is up to date.\n".to_owned(),
            Some(0) => "The files are up to date.\n".to_owned(),
            Some(files) => format!("{files} file(s) would change.\n"),
            None => String::new(),
        },
    };
    text + &summary
        .failed_step
        .as_ref()
        .map(|step| error_line(&one_line(step)))
        .unwrap_or_default()
}

/// How one of many packages ended.
pub(super) fn package_line(folder: &str, summary: &Summary) -> String {
    let ending = match summary.changed_files {
        _ if summary.verdict == Verdict::Failed => format!("{RED}failed{RED:#}"),
        Some(0) => "up to date".to_owned(),
        Some(files) if summary.is_saved => format!("{files} file(s) changed"),
        Some(files) => format!("{YELLOW}{files} file(s) would change{YELLOW:#}"),
        None => "rendered".to_owned(),
    };
    format!("{}: {ending}\n", one_line(folder))
}

/// `3 package(s): 2 up to date, 1 failed; 4 warning(s).`
pub(super) fn totals_line(totals: &Totals) -> String {
    let counted = totals.up_to_date + totals.changed + totals.would_change + totals.failed;
    let parts = [
        (totals.packages - counted, "rendered"),
        (totals.up_to_date, "up to date"),
        (totals.changed, "changed"),
        (totals.would_change, "would change"),
        (totals.failed, "failed"),
    ];
    let parts = parts.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> = parts
        .map(|(count, state)| format!("{count} {state}"))
        .collect();
    let mut line = format!("{} package(s)", totals.packages);
    if !parts.is_empty() {
        _ = write!(line, ": {}", parts.join(", "));
    }
    if totals.warnings > 0 {
        _ = write!(line, "; {} warning(s)", totals.warnings);
    }
    line + ".\n"
}
