//! One JSON object with every diagnostic and the totals. docs/ci.md describes it.

use std::process::ExitCode;

use krm_core::{Result, Severity};
use krm_render::{Diagnostic, Event, Totals, Verdict};
use serde_json::{Value, json};

use super::{Printer, place_of, plain_path, print_json};

pub(super) struct Json {
    includes_info: bool,
    diagnostics: Vec<Value>,
    totals: Totals,
}

impl Json {
    pub(super) fn new(includes_info: bool) -> Self {
        Self {
            includes_info,
            diagnostics: Vec::new(),
            totals: Totals::default(),
        }
    }
}

impl Printer for Json {
    fn print(&mut self, event: &Event) {
        self.totals.count(event);
        let wanted = event
            .diagnostics()
            .filter(|it| self.includes_info || it.severity != Severity::Info);
        self.diagnostics.extend(wanted.map(describe));
    }

    fn finish(&mut self) -> Result<ExitCode> {
        let totals = &self.totals;
        print_json(&json!({
            "diagnostics": self.diagnostics,
            "summary": {
                "verdict": match totals.verdict {
                    Verdict::Passed => "passed",
                    Verdict::Differs => "differs",
                    Verdict::Failed => "failed",
                },
                "packages": totals.packages,
                "upToDate": totals.up_to_date,
                "changed": totals.changed,
                "wouldChange": totals.would_change,
                "failed": totals.failed,
                "warnings": totals.warnings,
            },
        }))
    }
}

fn describe(diagnostic: &Diagnostic) -> Value {
    let place = place_of(diagnostic);
    json!({
        "code": diagnostic.code.name(),
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "package": diagnostic.package.as_deref().map(plain_path),
        "step": diagnostic.step.as_ref().map(|step| json!({"function": step.function, "name": step.name})),
        "resource": diagnostic.resource,
        "field": diagnostic.field,
        "file": place.map(|place| plain_path(&place.file)),
        "line": place.and_then(|place| place.line),
        "column": place.and_then(|place| place.column),
    })
}
