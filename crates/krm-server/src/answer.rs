//! From the engine's report to Porch's answer.

use std::collections::HashSet;

use krm_core::{Finding, Severity};
use krm_engine::Failure;

/// Clients take 8 KiB of metadata at least.
const MAX_ENCODED_MESSAGE: usize = 7000;

/// Why a function failed, with its results and its stderr.
pub(crate) fn reason(failure: &Failure, results: &[Finding], stderr: &str) -> String {
    let reason = match &failure.error {
        Some(error) => error.to_string(),
        None => format!("exit status {}", failure.exit_code),
    };
    let details = details(results, stderr);
    if details.is_empty() {
        return reason;
    }
    format!("{reason} ({})", details.join("\n"))
}

/// Errors come first, since the end may be cut off. A binary repeats them on stderr, and once is enough.
fn details(results: &[Finding], stderr: &str) -> Vec<String> {
    let of_severity = |severity| {
        let findings = results.iter().filter(|result| result.severity == severity);
        findings.map(ToString::to_string).collect::<Vec<_>>()
    };
    let [errors, warnings, infos] =
        [Severity::Error, Severity::Warning, Severity::Info].map(of_severity);
    let said: HashSet<&str> = errors
        .iter()
        .chain(&warnings)
        .chain(&infos)
        .map(String::as_str)
        .collect();
    let unsaid = stderr.lines().filter(|line| !said.contains(line));
    let unsaid = unsaid.map(str::to_owned).collect();
    [errors, unsaid, warnings, infos]
        .into_iter()
        .flatten()
        .collect()
}

/// A message travels percent-encoded, so a byte can take three.
pub(crate) fn shortened(message: &str) -> String {
    let mut lengths = message.char_indices().scan(0, |length, (at, c)| {
        *length += if c.is_ascii_alphanumeric() {
            1
        } else {
            3 * c.len_utf8()
        };
        Some((at, *length))
    });
    match lengths.find(|&(_, length)| length > MAX_ENCODED_MESSAGE) {
        Some((at, _)) => format!("{}... ({} more bytes)", &message[..at], message.len() - at),
        None => message.to_owned(),
    }
}
