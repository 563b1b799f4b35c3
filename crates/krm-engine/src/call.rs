//! The one door through which every host runs a function, and the guards that stand at it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use krm_core::host::Allowed;
use krm_core::host::generated::hand_over;
use krm_core::secrets::Secrets;
use krm_core::{Code, Context, Error, Finding, KubeObject, ResourceList, Result, Results};

use crate::process::{Finished, MAX_STDERR};
use crate::{Cause, Executor, Failure, Outcome, Reply, Report, Request, wire};

/// One run of a function, behind the guards.
///
/// Whichever executor runs the function, a call keeps the time limit, captures the log, refuses
/// output without a list of items, and hides the values of Secrets in all that it reports.
#[derive(Debug)]
#[must_use]
pub struct Call<'a> {
    executor: &'a dyn Executor,
    context: Context,
    time_limit: Option<Duration>,
    is_validator: bool,
}

/// A function's output once the guards have accepted it.
enum Output {
    Edited(ResourceList),
    Written {
        text: Vec<u8>,
        list: ResourceList,
    },
    /// The input stands, because the function is a validator.
    Unchanged,
}

impl<'a> Call<'a> {
    /// A call with no time limit, and an empty context.
    pub fn new(executor: &'a dyn Executor) -> Self {
        Self {
            executor,
            context: Context::new(),
            time_limit: None,
            is_validator: false,
        }
    }

    /// Gives the function this context, for its cancellation or its folder. The call sets the log.
    pub fn with_context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Fails the call if the function takes longer than this.
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self {
            time_limit: Some(time_limit),
            ..self
        }
    }

    /// For a validator, only the exit code and the results count, and the input is passed on.
    pub fn as_validator(self, is_validator: bool) -> Self {
        Self {
            is_validator,
            ..self
        }
    }

    /// Runs the function on parsed resources, and gives its items unless it is a validator. Resources
    /// that come back from a program keep their layout.
    ///
    /// `secrets` must know those of `items`. It learns those of the config and of the output.
    pub fn on_items(
        &self,
        items: &[KubeObject],
        config: Option<&KubeObject>,
        secrets: &mut Secrets,
    ) -> Report<Option<Vec<KubeObject>>> {
        secrets.learn(config);
        let report = self.run(Request::Items { items, config }, secrets);
        let report = report.and_then(|output| match output {
            Output::Edited(edited) => Ok(Some(edited.items)),
            Output::Written { list, .. } => wire::merge_back(list.items, items).map(Some),
            Output::Unchanged => Ok(None),
        });
        report.hiding(secrets)
    }

    /// Runs the function on the text of a list, and gives the text of its output.
    pub fn on_text(&self, text: &[u8]) -> Report<Vec<u8>> {
        let mut secrets = Secrets::new();
        secrets.learn_from_list_text(text);
        let report = self.run(Request::Text(text), &mut secrets);
        // A server sends the list on, and its results with it.
        let results = report.results.clone();
        let report = report.and_then(|output| match output {
            Output::Edited(mut edited) => {
                edited.results = results;
                secrets.hide_in_results(&mut edited.results);
                Ok(edited.to_yaml()?.into_bytes())
            }
            Output::Written { text, list } => {
                // The program's own text is passed on, unless its results give away a Secret.
                let mut results = list.earlier_results();
                if !secrets.hide_in_results(&mut results) {
                    return Ok(text);
                }
                let mut cleaned = ResourceList::new(list.items);
                (cleaned.function_config, cleaned.results) = (list.function_config, results);
                Ok(cleaned.to_yaml()?.into_bytes())
            }
            Output::Unchanged => Ok(text.to_vec()),
        });
        report.hiding(&secrets)
    }

    fn run(&self, request: Request<'_>, secrets: &mut Secrets) -> Report<Output> {
        let log = Log::default();
        let mut context = log.attach_to(self.context.clone());
        let deadline = self
            .time_limit
            .and_then(|limit| Instant::now().checked_add(limit));
        if let Some(deadline) = deadline {
            context = context.with_deadline(deadline);
        }
        let mut report = match self.executor.execute(request, &context) {
            Ok(Reply::Edited(mut list)) => {
                // A list in text comes from another host, and goes back to it.
                if matches!(request, Request::Text(_)) && !list.results.has_errors() {
                    let findings = hand_over(&mut list.items, list.function_config.as_ref(), false);
                    list.results
                        .extend(findings.unwrap_or_else(|error| vec![error.into()]));
                }
                self.judge_edited(*list, secrets)
            }
            Ok(Reply::Written(finished)) => self.judge_written(finished, request, secrets),
            Ok(Reply::Skipped) => Report::of(Outcome::Skipped),
            Err(failure) => Report::of(Outcome::Failed(failure)),
        };
        report.log.insert_str(0, &log.take());

        if let (Outcome::Failed(failure), Some(limit)) = (&mut report.outcome, self.time_limit)
            && deadline.is_some_and(|deadline| Instant::now() >= deadline)
        {
            let message = format!(
                "the function ran past its deadline (of {} s; --timeout sets it)",
                limit.as_secs()
            );
            *failure = Failure::new(Cause::TimedOut, Error::new(message));
        }
        report
    }

    fn judge_edited(&self, mut list: ResourceList, secrets: &mut Secrets) -> Report<Output> {
        secrets.learn(list.items.iter().filter(|item| !item.is_stamped()));
        let results = std::mem::take(&mut list.results);
        let outcome = if results.has_errors() {
            Outcome::Failed(Failure::reported(1))
        } else if self.is_validator {
            Outcome::Passed(Output::Unchanged)
        } else {
            Outcome::Passed(Output::Edited(list))
        };
        Report {
            results,
            ..Report::of(outcome)
        }
    }

    fn judge_written(
        &self,
        finished: Finished,
        request: Request<'_>,
        secrets: &mut Secrets,
    ) -> Report<Output> {
        let Finished {
            status,
            stdout,
            stderr,
        } = finished;
        let parsed = ResourceList::parse_any("stdout", stdout.clone());
        let mut results = Results::new();
        if let Ok(list) = &parsed {
            secrets.learn(&list.items);
            results = list.earlier_results();
        }
        if let Request::Items { items, .. } = request {
            results = wire::locate(results, items);
        }
        // One of our programs finishes its work despite a fault, so its output will do if the host allows that.
        let has_reported_errors = results.has_errors();
        results.judge(self.context.allowed());
        let is_excused = has_reported_errors && !results.has_errors();
        let outcome = match status
            .code()
            .map(|code| if code == 1 && is_excused { 0 } else { code })
        {
            None => {
                let error = Error::new(format!("the function ended by {status}"));
                Outcome::Failed(Failure::new(Cause::Crashed, error))
            }
            Some(0) if self.is_validator => Outcome::Passed(Output::Unchanged),
            Some(0) => match check_has_items(parsed, &stdout, request) {
                Ok(list) => Outcome::Passed(Output::Written { text: stdout, list }),
                Err(error) => Outcome::Failed(Failure::new(Cause::BadOutput, error)),
            },
            Some(code) => Outcome::Failed(Failure::reported(code)),
        };
        let mut log = String::from_utf8_lossy(&stderr).into_owned();
        if is_excused {
            log = without_repeated_faults(&log, &results);
        }
        Report {
            outcome,
            results,
            log,
        }
    }
}

/// Our programs repeat their errors on stderr. One that the host has excused is no error there either.
fn without_repeated_faults(log: &str, results: &Results) -> String {
    let faults: Allowed = results.iter().filter_map(Finding::fault_code).collect();
    let advice = faults.advice();
    let is_repeat = |line: &str| {
        let code = line
            .strip_suffix(']')
            .and_then(|rest| Code::named(rest.rsplit_once('[')?.1));
        line.starts_with("error: ") && code.is_some_and(|code| faults.has(code))
            || Some(line) == advice.as_deref()
    };
    log.split_inclusive('\n')
        .filter(|line| !is_repeat(line.trim_end()))
        .collect()
}

/// Only `items: []` can mean that every resource goes. Go writes no items for an empty input.
fn check_has_items(
    parsed: Result<ResourceList>,
    text: &[u8],
    request: Request<'_>,
) -> Result<ResourceList> {
    let list = parsed.map_err(|error| error.context("cannot read the function's output"))?;
    if !list.items.is_empty() {
        return Ok(list);
    }
    let written = krm_core::yaml::Node::parse(text).unwrap_or_default();
    let has_empty_items = written
        .get("items")
        .is_some_and(|items| items.is_sequence());
    let was_sent_nothing = || request.to_list().is_ok_and(|sent| sent.items.is_empty());
    if has_empty_items || written.view().is_mapping() && was_sent_nothing() {
        return Ok(list);
    }
    Err(Error::new(
        "the function wrote nothing that is a resource or a list of `items`; to remove every \
         resource, it must write a list with `items: []`",
    ))
}

impl<T> Report<T> {
    fn of(outcome: Outcome<T>) -> Self {
        Self {
            outcome,
            results: Results::new(),
            log: String::new(),
        }
    }

    fn hiding(mut self, secrets: &Secrets) -> Self {
        secrets.hide_in_results(&mut self.results);
        self.log = secrets.hide(&self.log).into_owned();
        if let Outcome::Failed(failure) = &mut self.outcome {
            failure.error = failure
                .error
                .take()
                .map(|error| secrets.hide_in_error(error));
        }
        self
    }

    /// Converts the output of a call that passed. An error makes it a failure of bad output.
    fn and_then<U>(self, convert: impl FnOnce(T) -> Result<U>) -> Report<U> {
        let outcome = match self.outcome {
            Outcome::Passed(output) => match convert(output) {
                Ok(converted) => Outcome::Passed(converted),
                Err(error) => Outcome::Failed(Failure::new(Cause::BadOutput, error)),
            },
            Outcome::Failed(failure) => Outcome::Failed(failure),
            Outcome::Skipped => Outcome::Skipped,
        };
        Report {
            outcome,
            results: self.results,
            log: self.log,
        }
    }
}

/// The start of what a function in this process logs, bounded as a program's stderr is.
#[derive(Default)]
struct Log(Arc<Mutex<String>>);

impl Log {
    fn attach_to(&self, context: Context) -> Context {
        let text = Arc::clone(&self.0);
        context.with_log(move |line| {
            let mut text = text.lock().unwrap_or_else(PoisonError::into_inner);
            if text.len() < MAX_STDERR {
                text.extend([line, "\n"]);
            }
        })
    }

    fn take(&self) -> String {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
