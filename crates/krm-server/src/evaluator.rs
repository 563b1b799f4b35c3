//! Routing one call, and accounting for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use krm_core::{Context, Need};
use krm_engine::{
    Binary, Cause, Constraint, Executor, Image, InProcess, Isolated, Outcome, Permissions, Report,
    Target,
};
use tokio::sync::{OwnedSemaphorePermit, SemaphorePermit};
use tonic::{Code, Request, Response, Status};

use crate::Settings;
use crate::answer;
use crate::configs::Configs;
use crate::gate::{Deadline, too_large};
use crate::lane::{BUSY, LANES, Lane};
use crate::metrics::Metrics;
use crate::proto::function_evaluator_server::FunctionEvaluator;
use crate::proto::{EvaluateFunctionRequest, EvaluateFunctionResponse};
use crate::upstream::{Forward, Upstream};

const MAX_IMAGE_SHOWN: usize = 300;
/// Porch does not repeat a call, so one that comes a moment early waits.
const WAIT_FOR_READINESS: Duration = Duration::from_secs(5);

pub(crate) struct Evaluator {
    settings: Arc<Settings>,
    configs: Arc<Configs>,
    upstream: Option<Upstream>,
    threads: Lane,
    children: Lane,
    forwarded: Lane,
    metrics: Arc<Metrics>,
}

/// When a call ends, or is dropped because its caller left, this stops its work and records it.
struct Call<'a> {
    metrics: &'a Metrics,
    start: Instant,
    is_over: Arc<AtomicBool>,
    image: String,
    /// Never from the request alone, so that callers cannot multiply the metrics.
    function: String,
    executor: &'static str,
    /// `None` until it has an answer.
    outcome: Option<&'static str>,
    deadline: Option<Instant>,
}

impl Call<'_> {
    fn enter<'l>(&mut self, lane: &'l Lane) -> Result<SemaphorePermit<'l>, Status> {
        lane.enter().ok_or_else(|| {
            self.outcome = Some("overloaded");
            Status::resource_exhausted(BUSY)
        })
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
        let (image, executor, elapsed) = (&self.image, self.executor, self.start.elapsed());
        let is_late = self
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline);
        let outcome = self
            .outcome
            .unwrap_or(if is_late { "timeout" } else { "cancelled" });
        self.metrics
            .count(&self.function, executor, outcome, elapsed);
        tracing::info!(
            image,
            executor,
            outcome,
            milliseconds = elapsed.as_millis() as u64,
            "evaluated"
        );
    }
}

impl Evaluator {
    pub(crate) fn new(
        settings: Arc<Settings>,
        configs: Arc<Configs>,
        metrics: Arc<Metrics>,
    ) -> krm_core::Result<Self> {
        let connect = |address: &str| Upstream::connect(address, settings.max_message_bytes);
        let upstream = settings.upstream.as_deref().map(connect).transpose()?;
        let [threads, children, forwarded] = [&*settings; LANES].map(Lane::new);
        Ok(Self {
            threads,
            children,
            forwarded,
            settings,
            configs,
            upstream,
            metrics,
        })
    }

    async fn find(
        &self,
        request: &EvaluateFunctionRequest,
    ) -> Result<Option<(String, Target)>, Status> {
        let constraint = Constraint::parse(&request.tag);
        let image = match Image::parse(&request.image) {
            Err(error) if !request.tag.is_empty() => {
                return Err(Status::unknown(format!("failed to parse image: {error}")));
            }
            Ok(image) if constraint.is_some() || request.tag.is_empty() => image,
            _ => return Ok(None),
        };
        let resolve = || {
            self.configs
                .ask(|registry| registry.resolve(&image, constraint.as_ref()))
        };
        let mut resolved = resolve();
        if resolved.is_none() {
            let _ = tokio::time::timeout(WAIT_FOR_READINESS, self.configs.ready()).await;
            resolved = resolve();
        }
        let resolved = resolved.ok_or_else(|| {
            Status::unavailable("the server cannot list the FunctionConfigs; its log says why")
        })?;
        Ok(resolved.map(|(target, _)| (image.name, target)))
    }

    /// The executor of a target, its lane, and its name in the metrics.
    fn executor_of(&self, target: Target) -> Option<(Arc<dyn Executor>, &Lane, &'static str)> {
        let settings = &self.settings;
        Some(match target {
            Target::Builtin(function, tag) if function.needs().contains(&Need::OwnProcess) => {
                let isolated = Isolated {
                    function,
                    tag,
                    command: settings.isolated.clone(),
                    max_memory: settings.script_bytes,
                    max_time: settings.time_limit,
                    max_output: settings.max_message_bytes,
                };
                (Arc::new(isolated), &self.children, "builtin")
            }
            Target::Builtin(function, tag) => {
                let in_process = InProcess::new(function, tag, Permissions::none());
                (Arc::new(in_process), &self.threads, "builtin")
            }
            Target::Binary(path) => {
                let binary = Binary::new(path, Vec::new(), settings.max_message_bytes);
                (Arc::new(binary), &self.children, "binary")
            }
            Target::Custom(executor) => (executor, &self.children, "custom"),
            _ => return None,
        })
    }

    async fn route(
        &self,
        request: EvaluateFunctionRequest,
        call: &mut Call<'_>,
    ) -> Result<EvaluateFunctionResponse, Status> {
        let found = self.find(&request).await?;
        let found =
            found.and_then(|(function, target)| Some((function, self.executor_of(target)?)));
        let Some((function, (executor, lane, kind))) = found else {
            return self.forward(request, call).await;
        };
        (call.function, call.executor) = (function, kind);
        let (_place, slot) = (call.enter(lane)?, lane.slot().await?);
        let report = run(executor, request.resource_list, Some(slot), call).await?;
        self.answer(report, call)
    }

    async fn forward(
        &self,
        mut request: EvaluateFunctionRequest,
        call: &mut Call<'_>,
    ) -> Result<EvaluateFunctionResponse, Status> {
        let Some(upstream) = &self.upstream else {
            let tag = match request.tag.as_str() {
                "" => String::new(),
                tag => format!(" with a tag that meets \"{tag}\""),
            };
            return Err(Status::not_found(format!(
                "no executor knows the image \"{}\"{tag}, and there is no --upstream",
                call.image
            )));
        };
        call.executor = "upstream";
        let _place = call.enter(&self.forwarded)?;
        let input = std::mem::take(&mut request.resource_list);
        let forward = Arc::new(Forward::new(upstream, request));
        let report = run(forward.clone(), input, None, call).await?;
        match forward.refusal(&report, &call.image) {
            Some(status) => Err(status),
            None => self.answer(report, call),
        }
    }

    fn answer(
        &self,
        report: Report<Vec<u8>>,
        call: &mut Call<'_>,
    ) -> Result<EvaluateFunctionResponse, Status> {
        let limit = self.settings.max_message_bytes;
        let reason = match report.outcome {
            Outcome::Passed(resource_list) if resource_list.len() <= limit => {
                let log = report.log.into();
                return Ok(EvaluateFunctionResponse { resource_list, log });
            }
            // The protocol has no word for this, and an empty answer would remove every resource.
            Outcome::Skipped => "its executor did not run it".to_owned(),
            Outcome::Failed(failure) if failure.cause != Cause::TooMuchOutput => {
                answer::reason(&failure, &report.results, &report.log)
            }
            Outcome::Passed(_) | Outcome::Failed(_) => {
                call.outcome = Some("too_large");
                return Err(Status::resource_exhausted(too_large("answer", limit)));
            }
        };
        let message = format!("Failed to execute function \"{}\": {reason}", call.image);
        Err(Status::internal(message))
    }
}

/// Runs an executor through the engine, on a thread that may block.
async fn run(
    executor: Arc<dyn Executor>,
    input: Vec<u8>,
    slot: Option<OwnedSemaphorePermit>,
    call: &Call<'_>,
) -> Result<Report<Vec<u8>>, Status> {
    let context = Context::new().with_cancellation(Arc::clone(&call.is_over));
    let work = tokio::task::spawn_blocking(move || {
        // The slot is free only when the work has stopped, which can be after a cancelled call.
        let _slot = slot;
        krm_engine::Call::new(&*executor)
            .with_context(context)
            .on_text(&input)
    });
    work.await
        .map_err(|_| Status::internal("the server panicked; this is a bug in krm"))
}

#[tonic::async_trait]
impl FunctionEvaluator for Evaluator {
    async fn evaluate_function(
        &self,
        request: Request<EvaluateFunctionRequest>,
    ) -> Result<Response<EvaluateFunctionResponse>, Status> {
        let deadline = request
            .extensions()
            .get()
            .map(|&Deadline(deadline)| deadline);
        let request = request.into_inner();
        let mut call = Call {
            metrics: &self.metrics,
            start: Instant::now(),
            is_over: Arc::default(),
            image: request.image.chars().take(MAX_IMAGE_SHOWN).collect(),
            function: String::new(),
            executor: "",
            outcome: None,
            deadline,
        };
        let answer = self.route(request, &mut call).await;
        call.outcome
            .get_or_insert(match answer.as_ref().map_err(Status::code) {
                Ok(_) => "ok",
                Err(Code::Internal) => "failed",
                Err(Code::NotFound) => "not_found",
                Err(_) => "error",
            });
        answer
            .map(Response::new)
            .map_err(|status| Status::new(status.code(), answer::shortened(status.message())))
    }
}
