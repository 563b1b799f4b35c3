//! Running a function on this machine. It blocks.

use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use krm_exec::{Builtin, Executor, process};
use krm_sdk::{Context, Error, ResourceList, Severity};

use crate::Settings;
use crate::proto::EvaluateFunctionResponse;

pub(crate) enum Failure {
    /// Why, with the function's results and its stderr.
    Failed(String),
    TooLarge,
}

pub(crate) fn run(
    executor: &Executor,
    input: Vec<u8>,
    context: Context,
    settings: &Settings,
) -> Result<EvaluateFunctionResponse, Failure> {
    let mut command = match executor {
        Executor::Binary(path) => Command::new(path),
        Executor::Builtin { builtin, .. } if builtin.runs_scripts() => {
            let (program, arguments) = settings
                .isolated
                .split_first()
                .ok_or_else(|| Failure::Failed("no program is set for scripts".to_owned()))?;
            let mut command = Command::new(program);
            let limits = [settings.script_bytes, settings.time_limit.as_secs()]
                .map(|limit| limit.to_string());
            command
                .args(arguments)
                .arg(builtin.name())
                .args(limits)
                .env_clear();
            command
        }
        Executor::Builtin { builtin, tag } => {
            return in_process(
                *builtin,
                input,
                tag.iter().cloned().fold(context, Context::with_tag),
            )
            .map_err(Failure::Failed);
        }
    };
    // So that whatever it starts is stopped with it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    match process::run(&mut command, input, settings.max_message_bytes, &context) {
        Ok(finished) => answer_of(finished).map_err(Failure::Failed),
        Err(process::Stopped::TooMuchOutput(_)) => Err(Failure::TooLarge),
        Err(other) => Err(Failure::Failed(Error::from(other).to_string())),
    }
}

fn answer_of(finished: process::Finished) -> Result<EvaluateFunctionResponse, String> {
    let stderr = String::from_utf8_lossy(&finished.stderr);
    match finished.status.code() {
        // Porch would take that for the removal of every resource.
        Some(0) if finished.stdout.trim_ascii().is_empty() => {
            Err(format!("it wrote nothing ({})", stderr.trim()))
        }
        Some(0) => Ok(EvaluateFunctionResponse {
            resource_list: finished.stdout,
            log: finished.stderr,
        }),
        None if stderr.contains("memory allocation of") => {
            Err("it ran out of memory; for a script, --script-memory sets the limit".to_owned())
        }
        code => {
            let status = code.map_or_else(
                || finished.status.to_string(),
                |code| format!("exit status {code}"),
            );
            let results = ResourceList::parse(finished.stdout)
                .map(|list| list.earlier_results())
                .unwrap_or_default();
            Err(failure(&status, &results, &stderr))
        }
    }
}

fn in_process(
    builtin: Builtin,
    input: Vec<u8>,
    context: Context,
) -> Result<EvaluateFunctionResponse, String> {
    let log = Arc::new(Mutex::new(String::new()));
    let sink = Arc::clone(&log);
    let context = context.with_log(move |line| {
        sink.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend([line, "\n"])
    });
    let mut list = ResourceList::parse(input)
        .map_err(|error| format!("exit status 1 (cannot read the ResourceList: {error})"))?;
    let has_passed = krm_sdk::execute(&builtin.without_files(), &context, &mut list);
    let log = std::mem::take(&mut *log.lock().unwrap_or_else(PoisonError::into_inner));
    if !has_passed {
        return Err(failure("exit status 1", &list.results, &log));
    }
    Ok(EvaluateFunctionResponse {
        resource_list: list.to_yaml().map_err(|error| error.to_string())?.into(),
        log: log.into(),
    })
}

/// Errors come first, since the end may be cut off. A binary repeats them on stderr, and once is enough.
fn failure(status: &str, results: &[krm_sdk::Finding], stderr: &str) -> String {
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
    format!("{status} ({})", lines.join("\n"))
}
