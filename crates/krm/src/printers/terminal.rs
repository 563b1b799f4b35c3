//! Telling a person how a run goes: progress and diagnostics on stderr, and data on stdout.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use krm_core::{Error, Result, Severity};
use krm_render::{Allowed, Event, StepOutcome, StepReport, Summary, Verdict};

use super::Printer;
use super::wording::{self, one_line};
use crate::streams::{self, say};

/// How much is told beside warnings, errors and the summary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Nothing more.
    Problems,
    /// A line for each of many packages.
    Packages,
    /// Every step, with all its results.
    Steps,
}

pub(super) struct Terminal {
    detail: Detail,
    /// On a terminal there is a line of progress, which the next text replaces.
    is_interactive: bool,
    shows_progress: bool,
    /// The folder of the package that is being told, among many.
    folder: Option<String>,
    /// A package's heading and a step's report wait until there is something to say under them.
    held_heading: String,
    held_step: String,
    has_told_a_step: bool,
    /// The codes of the errors that the user could allow.
    allowable: Allowed,
    /// How writing stdout has gone.
    printed: Result<ExitCode>,
}

impl Terminal {
    pub(super) fn new(detail: Detail) -> Self {
        Self {
            detail,
            is_interactive: io::stderr().is_terminal(),
            shows_progress: false,
            folder: None,
            held_heading: String::new(),
            held_step: String::new(),
            has_told_a_step: false,
            allowable: Allowed::default(),
            printed: Ok(ExitCode::SUCCESS),
        }
    }

    fn say(&mut self, text: &str) {
        if !text.is_empty() {
            self.wipe_progress();
            say(text);
        }
    }

    /// Says something about the present step, after the headings that it belongs under.
    fn say_under_step(&mut self, text: &str) {
        let held = std::mem::take(&mut self.held_heading) + &std::mem::take(&mut self.held_step);
        self.has_told_a_step = true;
        self.say(&(held + text));
    }

    fn show_progress(&mut self, line: &str) {
        // Without wrapping, so that it stays one line. These sequences are no colours, so they are
        // written even where colours are not wanted.
        drop(write!(io::stderr(), "\r\x1b[K\x1b[?7l{line}\x1b[?7h"));
        self.shows_progress = true;
    }

    fn wipe_progress(&mut self) {
        if std::mem::take(&mut self.shows_progress) {
            drop(write!(io::stderr(), "\r\x1b[K"));
        }
    }

    fn print_data(&mut self, print: impl FnOnce() -> Result<ExitCode>) {
        self.wipe_progress();
        if matches!(self.printed, Ok(ExitCode::SUCCESS)) {
            self.printed = print();
        }
    }

    fn start_package(&mut self, name: &str) {
        // A package's name starts with that of its top folder, which many packages may share.
        let name = match (&self.folder, name.split_once('/')) {
            (Some(folder), Some((_, below))) => format!("{folder}/{below}"),
            (Some(folder), None) => folder.clone(),
            (None, _) => name.to_owned(),
        };
        let gap = if self.has_told_a_step && self.detail == Detail::Steps {
            "\n"
        } else {
            ""
        };
        self.held_heading = format!("{gap}Package \"{}\":\n", one_line(name));
    }

    fn start_step(&mut self, function: &str, number: usize, total: usize) {
        self.held_step.clear();
        if self.detail != Detail::Steps {
            return;
        }
        let line = format!("[RUNNING] \"{}\"", one_line(function));
        if self.is_interactive {
            self.say_under_step("");
            self.show_progress(&format!("{number}/{total} {line}"));
        } else {
            self.say_under_step(&(line + "\n"));
        }
    }

    fn finish_step(&mut self, report: &StepReport) {
        let shows_all = self.detail == Detail::Steps;
        let has_problem = report.outcome == StepOutcome::Failed
            || report
                .results
                .iter()
                .any(|result| result.severity != Severity::Info);
        self.held_step = wording::step_report(report, shows_all);
        if shows_all || has_problem {
            self.say_under_step("");
        }
    }

    fn finish_run(&mut self, summary: &Summary) {
        match self.folder.take() {
            None => self.say(&wording::closing_lines(summary)),
            Some(_) if self.detail == Detail::Problems && summary.verdict != Verdict::Failed => {}
            Some(folder) => self.say(&wording::package_line(&folder, summary)),
        }
    }
}

impl Printer for Terminal {
    fn print(&mut self, event: &Event) {
        let is_quiet = self.detail == Detail::Problems;
        let errors = event
            .diagnostics()
            .filter(|it| it.severity == Severity::Error);
        self.allowable = self.allowable | errors.map(|error| error.code).collect();
        match event {
            Event::RunStarted(folder) => {
                let folder = folder
                    .strip_prefix(".")
                    .ok()
                    .filter(|rest| *rest != "")
                    .unwrap_or(folder);
                self.folder = Some(folder.display().to_string());
            }
            Event::Progress { done, total, .. } if self.is_interactive && !is_quiet => {
                self.show_progress(&format!("{done}/{total} packages"));
            }
            Event::PackageStarted(name) => self.start_package(name),
            Event::StepStarted {
                step,
                number,
                total,
                ..
            } => self.start_step(&step.function, *number, *total),
            Event::StepFinished(report) => self.finish_step(report),
            Event::StepTraced(diff) if diff.is_empty() => self.say_under_step("  No change.\n"),
            Event::StepTraced(diff) => self.say_under_step(&wording::coloured_diff(diff)),
            Event::StepCompared(differences) if !is_quiet || !differences.is_empty() => {
                self.say_under_step(&wording::comparison(differences));
            }
            Event::Planned { package, steps, .. } => {
                self.print_data(|| streams::print(&wording::plan(package, steps)));
            }
            Event::Diagnostic(diagnostic) if !is_quiet || diagnostic.severity != Severity::Info => {
                self.say(&wording::diagnostic_text(diagnostic));
            }
            Event::Output(text) => self.print_data(|| streams::print(text)),
            Event::Diff(diff) => self.print_data(|| print_diff(diff)),
            Event::ResultsWritten(path) if !is_quiet => {
                self.say(&format!(
                    "For complete results, see {}\n",
                    one_line(path.display())
                ));
            }
            Event::Finished(summary) => self.finish_run(summary),
            Event::AllFinished(totals) => self.say(&wording::totals_line(totals)),
            _ => {}
        }
    }

    fn finish(&mut self) -> Result<ExitCode> {
        if let Some(advice) = self.allowable.advice() {
            self.say(&(advice + "\n"));
        }
        self.wipe_progress();
        self.printed.clone()
    }
}

fn print_diff(diff: &str) -> Result<ExitCode> {
    // In a workflow a diff goes to the log. Anywhere else it may go to `patch`, and must be exact.
    let diff = match std::env::var_os("GITHUB_ACTIONS") {
        Some(_) => streams::without_workflow_commands(diff),
        None => diff.to_owned(),
    };
    match anstream::AutoStream::choice(&io::stdout()) {
        anstream::ColorChoice::Never => streams::print(&diff),
        _ => streams::print_raw(&wording::coloured_diff(&diff)),
    }
}

/// Tells of an error that ends the program outside a run.
pub(crate) fn report(error: &Error) {
    say(&wording::error_line(&error.to_string()));
}
