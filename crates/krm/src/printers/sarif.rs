//! The errors and warnings as SARIF 2.1.0, which code scanning reads.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;

use krm_core::{Result, Severity};
use krm_render::{Code, Diagnostic, Event, Location};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Printer, full_message, place_of, plain_path, print_json};

const ESCAPED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

#[derive(Default)]
pub(super) struct Sarif {
    results: Vec<Value>,
    codes: BTreeSet<Code>,
}

impl Printer for Sarif {
    fn print(&mut self, event: &Event) {
        for diagnostic in event
            .diagnostics()
            .filter(|it| it.severity != Severity::Info)
        {
            self.codes.insert(diagnostic.code);
            self.results.push(result_of(diagnostic));
        }
    }

    fn finish(&mut self) -> Result<ExitCode> {
        let rule =
            |code: &Code| json!({"id": code.name(), "shortDescription": {"text": code.meaning()}});
        print_json(&json!({
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {
                    "name": "krm",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": self.codes.iter().map(rule).collect::<Vec<_>>(),
                }},
                "columnKind": "unicodeCodePoints",
                "results": self.results,
            }],
        }))
    }
}

fn result_of(diagnostic: &Diagnostic) -> Value {
    // GitHub refuses the whole file if one result has no location.
    let place = place_of(diagnostic).cloned().unwrap_or_else(|| {
        let folder = diagnostic.package.as_deref().unwrap_or(".");
        let kptfile = Some(format!("{folder}/Kptfile")).filter(|file| Path::new(file).exists());
        Location::file(kptfile.unwrap_or_else(|| folder.to_owned()))
    });
    // In a SARIF message, brackets could make a link.
    let text = full_message(diagnostic).replace("](", "\\](");
    json!({
        "ruleId": diagnostic.code.name(),
        "level": diagnostic.severity,
        "message": {"text": text},
        "locations": [location_of(&place)],
    })
}

fn location_of(place: &Location) -> Value {
    let uri = utf8_percent_encode(&plain_path(&place.file), ESCAPED_IN_A_PATH).to_string();
    json!({"physicalLocation": {
        "artifactLocation": {"uri": uri},
        "region": {"startLine": place.line.unwrap_or(1), "startColumn": place.column.unwrap_or(1)},
    }})
}
