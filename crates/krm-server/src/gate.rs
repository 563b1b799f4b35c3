//! What a call passes before its message is read, so that refused calls cost no memory.

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;
use tonic::body::Body;
use tonic::codegen::{BoxFuture, Service, http};
use tonic::server::NamedService;
use tonic::{Code, Status};

use crate::Settings;
use crate::evaluator::Evaluator;
use crate::lane::{BUSY, LANES};
use crate::metrics::Metrics;
use crate::proto::function_evaluator_server::{FunctionEvaluatorServer, SERVICE_NAME};

/// When the gate gives up on a call.
#[derive(Clone, Copy)]
pub(crate) struct Deadline(pub(crate) Instant);

#[derive(Clone)]
pub(crate) struct Gate {
    inner: FunctionEvaluatorServer<Evaluator>,
    places: Arc<Semaphore>,
    settings: Arc<Settings>,
    metrics: Arc<Metrics>,
}

impl Gate {
    pub(crate) fn new(
        evaluator: Evaluator,
        settings: Arc<Settings>,
        metrics: Arc<Metrics>,
    ) -> Self {
        let places = LANES * (settings.concurrency + settings.queue);
        Self {
            inner: FunctionEvaluatorServer::new(evaluator)
                .max_decoding_message_size(settings.max_message_bytes),
            places: Arc::new(Semaphore::new(places)),
            settings,
            metrics,
        }
    }

    async fn admit(
        mut self,
        mut request: http::Request<Body>,
    ) -> Result<http::Response<Body>, Status> {
        let refuse = |outcome, message: String| {
            self.metrics.count("", "", outcome, Duration::ZERO);
            tracing::warn!(outcome, "refused a call");
            Status::resource_exhausted(message)
        };
        let overloaded = |_| refuse("overloaded", BUSY.to_owned());
        let _place = self.places.try_acquire().map_err(overloaded)?;
        let callers_limit =
            callers_time_limit(request.headers()).filter(|&limit| limit < self.settings.time_limit);
        let time_limit = callers_limit.unwrap_or(self.settings.time_limit);
        if let Some(deadline) = Instant::now().checked_add(time_limit) {
            request.extensions_mut().insert(Deadline(deadline));
        }
        let Ok(Ok(response)) = tokio::time::timeout(time_limit, self.inner.call(request)).await
        else {
            return Err(Status::deadline_exceeded(match callers_limit {
                Some(_) => "the call ran past the caller's deadline".to_owned(),
                None => format!(
                    "the call took over {} s; --timeout sets that",
                    time_limit.as_secs()
                ),
            }));
        };
        // tonic words this itself, and with a code that Go's gRPC does not use for it.
        match Status::from_header_map(response.headers()) {
            Some(status) if status.code() == Code::OutOfRange => Err(refuse(
                "too_large",
                too_large("request", self.settings.max_message_bytes),
            )),
            _ => Ok(response),
        }
    }
}

/// The time that the caller gives, less a moment. tonic has a timer of its own for that time, and
/// would answer CANCELLED where gRPC asks for DEADLINE_EXCEEDED.
fn callers_time_limit(headers: &http::HeaderMap) -> Option<Duration> {
    const HEAD_START: Duration = Duration::from_millis(20);
    let text = headers.get("grpc-timeout")?.to_str().ok()?;
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    let limit = unit.checked_mul(count.parse().ok()?)?;
    Some(limit - HEAD_START.min(limit / 10))
}

pub(crate) fn too_large(what: &str, limit: usize) -> String {
    format!(
        "the {what} is larger than {limit} bytes; raise --max-request-body-size, here and in Porch"
    )
}

impl NamedService for Gate {
    const NAME: &'static str = SERVICE_NAME;
}

impl Service<http::Request<Body>> for Gate {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<Self::Response, Infallible>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let gate = self.clone();
        Box::pin(async move { Ok(gate.admit(request).await.unwrap_or_else(Status::into_http)) })
    }
}
