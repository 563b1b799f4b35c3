//! The two versions of the gRPC service.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};

use tonic::body::Body;
use tonic::codegen::{Service, http};
use tonic::server::NamedService;
use tonic::{Request, Response, Status};

use crate::cache::Programs;
use crate::memory::Budget;
use crate::proto::function_runner_service_server::{
    FunctionRunnerService, FunctionRunnerServiceServer,
};
use crate::proto::{RunFunctionRequest, RunFunctionResponse};

const MAX_REQUEST_BYTES: usize = 64 << 20;

type Server = FunctionRunnerServiceServer<Runner>;

pub(crate) fn server(budget: Budget) -> Server {
    let programs = Programs::default();
    Server::new(Runner(Arc::new(Shared { programs, budget })))
        .max_decoding_message_size(MAX_REQUEST_BYTES)
}

pub(crate) struct Runner(Arc<Shared>);

/// What all calls have in common.
struct Shared {
    programs: Programs,
    budget: Budget,
}

/// Tells an evaluation to stop when its call is dropped.
struct Cancellation(Arc<AtomicBool>);

impl Drop for Cancellation {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[tonic::async_trait]
impl FunctionRunnerService for Runner {
    async fn run_function(
        &self,
        request: Request<RunFunctionRequest>,
    ) -> Result<Response<RunFunctionResponse>, Status> {
        let (shared, cancellation) = (Arc::clone(&self.0), Cancellation(Arc::default()));
        let is_cancelled = Arc::clone(&cancellation.0);
        let run = move || {
            crate::function::run(
                request.into_inner(),
                &shared.programs,
                &shared.budget,
                &|| is_cancelled.load(Ordering::Relaxed),
            )
        };
        let answer = tokio::task::spawn_blocking(run).await;
        answer
            .map(Response::new)
            .map_err(|_| Status::internal("function-hcl panicked; this is a bug in it"))
    }
}

/// v1beta1 has the same messages, so its calls go to v1.
#[derive(Clone)]
pub(crate) struct Beta(pub(crate) Server);

impl NamedService for Beta {
    const NAME: &'static str = "apiextensions.fn.proto.v1beta1.FunctionRunnerService";
}

impl Service<http::Request<Body>> for Beta {
    type Response = <Server as Service<http::Request<Body>>>::Response;
    type Error = <Server as Service<http::Request<Body>>>::Error;
    type Future = <Server as Service<http::Request<Body>>>::Future;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: http::Request<Body>) -> Self::Future {
        if let Ok(uri) = request
            .uri()
            .path()
            .replacen(Self::NAME, Server::NAME, 1)
            .parse()
        {
            *request.uri_mut() = uri;
        }
        self.0.call(request)
    }
}
