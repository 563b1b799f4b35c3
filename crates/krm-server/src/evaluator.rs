//! Routing one call, and accounting for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use krm_exec::{Catalog, Constraint, Executor, Image};
use krm_sdk::{Context, Error};
use tokio::sync::{SemaphorePermit, watch};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Response, Status};

use crate::gate::Deadline;
use crate::lane::{BUSY, LANES, Lane};
use crate::local::Failure;
use crate::metrics::Metrics;
use crate::proto::function_evaluator_client::FunctionEvaluatorClient;
use crate::proto::function_evaluator_server::FunctionEvaluator;
use crate::proto::{EvaluateFunctionRequest, EvaluateFunctionResponse};
use crate::{Settings, gate, local};

/// Clients take 8 KiB of metadata at least.
const MAX_ENCODED_MESSAGE: usize = 7000;
const MAX_IMAGE_SHOWN: usize = 300;

pub(crate) struct Evaluator {
    settings: Arc<Settings>,
    catalog: watch::Receiver<Catalog>,
    upstream: Option<FunctionEvaluatorClient<Channel>>,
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
        let (
            Self {
                image, executor, ..
            },
            elapsed,
        ) = (&*self, self.start.elapsed());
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
        catalog: watch::Receiver<Catalog>,
        metrics: Arc<Metrics>,
    ) -> krm_sdk::Result<Self> {
        let connect = |address: &String| {
            let endpoint =
                Endpoint::from_shared(format!("http://{}", address.trim_start_matches("http://")))
                    .ok();
            let endpoint = endpoint.filter(|endpoint| endpoint.uri().port().is_some());
            let endpoint = endpoint.ok_or_else(|| {
                Error::new(format!("the upstream `{address}` is not a host:port"))
            })?;
            Ok::<_, Error>(
                FunctionEvaluatorClient::new(endpoint.connect_lazy())
                    .max_decoding_message_size(settings.max_message_bytes),
            )
        };
        let upstream = settings.upstream.as_ref().map(connect).transpose()?;
        let [threads, children, forwarded] = [&*settings; LANES].map(Lane::new);
        Ok(Self {
            threads,
            children,
            forwarded,
            settings,
            catalog,
            upstream,
            metrics,
        })
    }

    fn find(
        &self,
        request: &EvaluateFunctionRequest,
    ) -> Result<Option<(String, Executor)>, Status> {
        let (image, constraint) = match (
            Image::parse(&request.image),
            Constraint::parse(&request.tag),
        ) {
            (Err(error), _) if !request.tag.is_empty() => {
                return Err(Status::unknown(format!("failed to parse image: {error}")));
            }
            (Ok(image), constraint) if constraint.is_some() || request.tag.is_empty() => {
                (image, constraint)
            }
            _ => return Ok(None),
        };
        Ok(self
            .catalog
            .borrow()
            .find(&image, constraint.as_ref())
            .map(|executor| (image.name, executor)))
    }

    async fn route(
        &self,
        request: EvaluateFunctionRequest,
        call: &mut Call<'_>,
    ) -> Result<EvaluateFunctionResponse, Status> {
        let Some((function, executor)) = self.find(&request)? else {
            return self.forward(request, call).await;
        };
        let is_in_process =
            matches!(&executor, Executor::Builtin { builtin, .. } if !builtin.runs_scripts());
        call.executor = if matches!(executor, Executor::Binary(_)) {
            "binary"
        } else {
            "builtin"
        };
        call.function = function;

        let lane = if is_in_process {
            &self.threads
        } else {
            &self.children
        };
        let (_place, slot) = (call.enter(lane)?, lane.slot().await?);
        let (context, settings) = (
            Context::new().with_cancellation(Arc::clone(&call.is_over)),
            Arc::clone(&self.settings),
        );
        let work = tokio::task::spawn_blocking(move || {
            // The slot is free only when the work has stopped, which is later than the call if that is cancelled.
            let _slot = slot;
            local::run(&executor, request.resource_list, context, &settings)
        });
        let panicked = |_| {
            Err(Failure::Failed(
                "the function panicked; this is a bug in krm".to_owned(),
            ))
        };
        match work.await.unwrap_or_else(panicked) {
            Ok(answer) if answer.resource_list.len() <= self.settings.max_message_bytes => {
                Ok(answer)
            }
            Ok(_) | Err(Failure::TooLarge) => {
                call.outcome = Some("too_large");
                Err(Status::resource_exhausted(gate::too_large(
                    "answer",
                    self.settings.max_message_bytes,
                )))
            }
            Err(Failure::Failed(reason)) => Err(Status::internal(format!(
                "Failed to execute function \"{}\": {reason}",
                call.image
            ))),
        }
    }

    async fn forward(
        &self,
        request: EvaluateFunctionRequest,
        call: &mut Call<'_>,
    ) -> Result<EvaluateFunctionResponse, Status> {
        let Some(mut upstream) = self.upstream.clone() else {
            let tag = if request.tag.is_empty() {
                String::new()
            } else {
                format!(" with a tag that meets \"{}\"", request.tag)
            };
            return Err(Status::not_found(format!(
                "no executor knows the image \"{}\"{tag}, and there is no --upstream",
                call.image
            )));
        };
        call.executor = "upstream";
        let _place = call.enter(&self.forwarded)?;
        // The caller may not choose a program there either.
        let answer = upstream
            .evaluate_function(EvaluateFunctionRequest {
                exec_path: String::new(),
                ..request
            })
            .await;
        answer
            .map(Response::into_inner)
            .map_err(|status| match status.code() {
                Code::OutOfRange => Status::resource_exhausted(gate::too_large(
                    "upstream's answer",
                    self.settings.max_message_bytes,
                )),
                Code::Unavailable => Status::unavailable(format!(
                    "cannot reach the upstream for \"{}\": {}",
                    call.image,
                    status.message()
                )),
                _ => status,
            })
    }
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
            .map_err(|status| Status::new(status.code(), shortened(status.message())))
    }
}

/// A message travels percent-encoded, so a byte can take three.
fn shortened(message: &str) -> String {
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
