//! Telling how the steps go, as kpt does.

use std::fmt::Write;
use std::io::{self, IsTerminal};

use krm_render::{Observer, Record, Runner, Step, Tree, diff_items, differing_fields};
use krm_sdk::kptfile::Stage;
use krm_sdk::{Finding, KubeObject, Severity};

use crate::terminal::{Colour, Painter, excerpt, printable, say};

/// Each excerpt reads its file, and more than these tell nothing new.
const MAX_EXCERPTS: usize = 20;

pub(crate) struct Progress<'a> {
    painter: Painter,
    /// On a terminal the line of a running step is wiped when it ends.
    is_terminal: bool,
    started: usize,
    total: usize,
    pub(crate) traced: Option<&'a Tree>,
    pub(crate) compares: bool,
    /// The steps whose images gave something else, or could not run.
    pub(crate) differing: usize,
}

impl Progress<'_> {
    pub(crate) fn new(total: usize) -> Self {
        let (painter, is_terminal) = (Painter::of(&io::stderr()), io::stderr().is_terminal());
        Self {
            painter,
            is_terminal,
            started: 0,
            total,
            traced: None,
            compares: false,
            differing: 0,
        }
    }

    fn results(&self, results: &[Finding], out: &mut String) {
        out.extend((!results.is_empty()).then_some("  [Results]:\n"));
        let mut excerpts = 0..MAX_EXCERPTS;
        for result in results {
            let colour = [
                (Severity::Error, Colour::Red),
                (Severity::Warning, Colour::Yellow),
            ]
            .into_iter()
            .find(|(own, _)| *own == result.severity);
            let severity = format!("[{}]", result.severity);
            *out += &format!(
                "    {}",
                colour.map_or_else(
                    || severity.clone(),
                    |(_, colour)| self.painter.paint(colour, &severity)
                )
            );
            let subject = result
                .resource_ref
                .iter()
                .map(ToString::to_string)
                .chain(result.field.iter().map(|field| field.path.clone()));
            let line: String = subject
                .map(|part| format!(" {part}"))
                .chain([": ".to_owned(), result.message.replace('\n', " ")])
                .collect();
            *out += &(printable(&line) + "\n");
            if let Some(position) = colour
                .and_then(|_| result.position())
                .filter(|_| excerpts.next().is_some())
            {
                _ = write!(out, "      at {position}\n{}", excerpt(result, "      "));
            }
        }
    }

    fn compare(&mut self, record: &Record, before: &[KubeObject], after: &[KubeObject]) -> String {
        let mut theirs = before.to_vec();
        let differences = match record.step.in_container().map(|step| step.run(&mut theirs)) {
            Err(error) => vec![format!("the image could not run: {error}")],
            Ok(other) if (other.exit_code == 0) == (record.exit_code == 0) => {
                differing_fields(after, &theirs)
            }
            Ok(other) => {
                vec![
                    other
                        .failure()
                        .map_or("the image passes".to_owned(), |why| {
                            format!("{why}\n{}", other.stderr)
                        }),
                ]
            }
        };
        self.differing += usize::from(!differences.is_empty());
        let verdict = if differences.is_empty() {
            "  The image gives the same data.\n"
        } else {
            "  The image differs:\n"
        };
        verdict.to_owned() + &indented(&differences.join("\n"))
    }
}

fn indented(text: &str) -> String {
    text.lines()
        .map(|line| format!("    {}\n", printable(line)))
        .collect()
}

impl Observer for Progress<'_> {
    fn package(&mut self, name: &str) {
        say(&format!(
            "{}Package \"{}\":\n",
            if self.started > 0 { "\n" } else { "" },
            printable(name)
        ));
    }

    fn starting(&mut self, step: &Step) {
        self.started += 1;
        let line = format!("[RUNNING] \"{}\"", printable(step.function()));
        // Without wrapping, so that it stays one line.
        say(&if self.is_terminal {
            format!("\x1b[?7l{}/{} {line}\x1b[?7h", self.started, self.total)
        } else {
            line + "\n"
        });
    }

    fn finished(&mut self, record: &Record, before: &[KubeObject], after: &[KubeObject]) {
        let (colour, verdict) = if record.exit_code == 0 {
            (Colour::Green, "[PASS]")
        } else {
            (Colour::Red, "[FAIL]")
        };
        let mut out = format!(
            "{}{} \"{}\"{} in {}ms ({})\n",
            if self.is_terminal { "\r\x1b[K" } else { "" },
            self.painter.paint(colour, verdict),
            printable(record.step.function()),
            record
                .selected
                .map(|count| format!(" on {count} resource(s)"))
                .unwrap_or_default(),
            record.elapsed.as_millis(),
            printable(&record.step.runner.to_string()),
        );
        self.results(&record.results, &mut out);
        if !record.stderr.trim().is_empty() {
            out += &format!("  Stderr:\n{}", indented(&record.stderr));
        }
        match &record.error {
            Some(error) => {
                out += &format!(
                    "  Error: {}\n{}",
                    printable(&error.to_string()),
                    excerpt(error.finding(), "    ")
                )
            }
            None if record.exit_code != 0 => out += &format!("  Exit code: {}\n", record.exit_code),
            None => {}
        }
        if let Some(tree) = self
            .traced
            .filter(|_| record.step.stage == Stage::Mutators && record.exit_code == 0)
        {
            let diff = diff_items(tree, before, after);
            out += &if diff.is_empty() {
                "  No change.\n".to_owned()
            } else {
                self.painter.diff(&printable(&diff))
            };
        }
        if self.compares
            && matches!(&record.step.runner, Runner::Builtin(builtin, _) if builtin.name() != "gen-pkg-context")
        {
            out += &self.compare(record, before, after);
        }
        say(&out);
    }
}
