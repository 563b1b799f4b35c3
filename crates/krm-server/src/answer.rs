//! From the engine's report to Porch's answer.

use krm_core::Severity;
use krm_engine::{Cause, Outcome, Report};

use crate::proto::EvaluateFunctionResponse;

/// Clients take 8 KiB of metadata at least.
const MAX_ENCODED_MESSAGE: usize = 7000;

pub(crate) enum Refusal {
    /// Why, with the function's results and its stderr.
    Failed(String),
    TooLarge,
}

pub(crate) fn of(
    report: Report<Vec<u8>>,
    max_bytes: usize,
) -> Result<EvaluateFunctionResponse, Refusal> {
    match report.outcome {
        Outcome::Passed(resource_list) if resource_list.len() <= max_bytes => {
            Ok(EvaluateFunctionResponse {
                resource_list,
                log: report.log.into(),
            })
        }
        Outcome::Passed(_) => Err(Refusal::TooLarge),
        // The protocol has no word for this, and an empty answer would remove every resource.
        Outcome::Skipped => Err(Refusal::Failed("its executor did not run it".to_owned())),
        Outcome::Failed(failure) if failure.cause == Cause::TooMuchOutput => Err(Refusal::TooLarge),
        Outcome::Failed(failure) => {
            let reason = match failure.error {
                Some(error) => error.to_string(),
                None => format!("exit status {}", failure.exit_code),
            };
            Err(Refusal::Failed(with_details(
                &reason,
                &report.results,
                &report.log,
            )))
        }
    }
}

/// Errors come first, since the end may be cut off. A binary repeats them on stderr, and once is enough.
fn with_details(reason: &str, results: &[krm_core::Finding], stderr: &str) -> String {
    let by_severity = [Severity::Error, Severity::Warning, Severity::Info].into_iter();
    let ordered = by_severity.flat_map(|severity| {
        results
            .iter()
            .filter(move |result| result.severity == severity)
    });
    let mut lines: Vec<String> = ordered.map(ToString::to_string).collect();
    let said: std::collections::HashSet<String> = lines.iter().cloned().collect();
    let after_errors = results
        .iter()
        .filter(|result| result.severity == Severity::Error)
        .count();
    lines.splice(
        after_errors..after_errors,
        stderr
            .lines()
            .filter(|line| !said.contains(*line))
            .map(str::to_owned),
    );
    if lines.is_empty() {
        return reason.to_owned();
    }
    format!("{reason} ({})", lines.join("\n"))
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
