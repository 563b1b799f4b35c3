//! The executor that passes a call on to another evaluator, such as Porch's own function-runner.

use std::error::Error as _;
use std::sync::OnceLock;
use std::time::Duration;

use derive_more::Display;
use krm_core::{Context, Error, Result};
use krm_engine::process::Finished;
use krm_engine::{Executor, Failure, Outcome, Reply, Report, Request};
use tokio::runtime::Handle;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Response, Status};

use crate::gate::too_large;
use crate::proto::function_evaluator_client::FunctionEvaluatorClient;
use crate::proto::{EvaluateFunctionRequest, EvaluateFunctionResponse};

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A connection to the other evaluator.
#[derive(Clone, Debug)]
pub(crate) struct Upstream {
    client: FunctionEvaluatorClient<Channel>,
    max_message_bytes: usize,
}

impl Upstream {
    /// The connection is made at the first call.
    pub(crate) fn connect(address: &str, max_message_bytes: usize) -> Result<Self> {
        let url = format!("http://{}", address.trim_start_matches("http://"));
        let endpoint = Endpoint::from_shared(url)
            .ok()
            .filter(|endpoint| endpoint.uri().port().is_some())
            .ok_or_else(|| Error::new(format!("the upstream `{address}` is not a host:port")))?;
        // Porch's runner puts all of a function's stderr in a trailer, and the default is 16 KiB.
        let endpoint =
            endpoint.http2_max_header_list_size(max_message_bytes.clamp(1 << 20, 1 << 30) as u32);
        let client = FunctionEvaluatorClient::new(endpoint.connect_lazy())
            .max_decoding_message_size(max_message_bytes);
        Ok(Self {
            client,
            max_message_bytes,
        })
    }

    /// When the upstream ends an old connection, tonic can lose a call that it has not sent yet.
    /// Only such a fault of the connection has a source. An answer of the upstream has none.
    async fn send(
        &self,
        request: EvaluateFunctionRequest,
    ) -> Result<Response<EvaluateFunctionResponse>, Status> {
        let mut client = self.client.clone();
        match client.evaluate_function(request.clone()).await {
            Err(status) if status.source().is_some() => client.evaluate_function(request).await,
            answer => answer,
        }
    }
}

/// One call that goes upstream.
#[derive(Debug, Display)]
#[display("upstream")]
pub(crate) struct Forward {
    upstream: Upstream,
    /// The request, without its list.
    request: EvaluateFunctionRequest,
    runtime: Handle,
    /// The code with which the upstream refused. The message goes through the engine's guards.
    code: OnceLock<Code>,
}

impl Forward {
    pub(crate) fn new(upstream: &Upstream, mut request: EvaluateFunctionRequest) -> Self {
        // The caller may not choose a program there either.
        request.exec_path.clear();
        Self {
            upstream: upstream.clone(),
            request,
            runtime: Handle::current(),
            code: OnceLock::new(),
        }
    }

    /// The status for our caller, if the upstream answered with an error.
    pub(crate) fn refusal(&self, report: &Report<Vec<u8>>, image: &str) -> Option<Status> {
        let Outcome::Failed(Failure {
            error: Some(error), ..
        }) = &report.outcome
        else {
            return None;
        };
        Some(match *self.code.get()? {
            Code::OutOfRange => Status::resource_exhausted(too_large(
                "upstream's answer",
                self.upstream.max_message_bytes,
            )),
            Code::Unavailable => Status::unavailable(format!(
                "cannot reach the upstream for \"{image}\": {error}"
            )),
            code => Status::new(code, error.to_string()),
        })
    }
}

impl Executor for Forward {
    fn execute(&self, request: Request<'_>, context: &Context) -> Result<Reply, Failure> {
        let request = EvaluateFunctionRequest {
            resource_list: request.to_text()?,
            ..self.request.clone()
        };
        let answer = self.runtime.block_on(async {
            tokio::select! {
                answer = self.upstream.send(request) => answer,
                () = cancellation(context) => Err(Status::cancelled("the call was cancelled")),
            }
        });
        match answer.map(Response::into_inner) {
            Ok(answer) => Ok(Reply::Written(Finished::passed(
                answer.resource_list,
                answer.log,
            ))),
            Err(status) => {
                self.code.get_or_init(|| status.code());
                Err(Error::new(status.message()).into())
            }
        }
    }
}

async fn cancellation(context: &Context) {
    while context.check_deadline().is_ok() {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}
