//! Porch's function evaluator protocol, in the place of its function-runner.
//!
//! ```no_run
//! let mut settings = krm_server::Settings::new(krm_engine::Registry::new());
//! settings.upstream = Some("function-runner:9445".into());
//! krm_server::serve(settings)?;
//! # Ok::<(), krm_core::Error>(())
//! ```
//!
//! [`serve`] runs until it is told to stop. A call goes to a built-in, else to a binary, else
//! upstream, and always through the guards of `krm-engine`. A built-in that needs a process of its
//! own runs in the program of [`Settings::isolated`].

mod answer;
mod configs;
mod connection;
mod evaluator;
mod gate;
mod lane;
mod metrics;
mod settings;
mod upstream;

/// The protocol's messages, and a client.
#[expect(missing_docs, reason = "generated")]
pub mod proto {
    include!("generated/evaluator.rs");
}

use std::sync::Arc;
use std::time::Duration;

use krm_core::{Error, Result};
use tokio::net::TcpListener;
use tonic::codegen::tokio_stream::StreamExt;
use tonic::server::NamedService;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use crate::configs::Configs;
use crate::connection::Connection;
use crate::evaluator::Evaluator;
use crate::gate::Gate;
use crate::metrics::Metrics;
pub use crate::settings::Settings;

const DESCRIPTORS: &[u8] = include_bytes!("generated/descriptors.bin");

/// Serves until SIGTERM or SIGINT, and then until the calls under way have ended. It logs through `tracing`.
pub fn serve(settings: Settings) -> Result<()> {
    // Trees are walked by recursion, and a debug build has large frames.
    tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(16 << 20)
        // Every call that runs has a thread, and a call that is upstream counts as running.
        .max_blocking_threads(lane::LANES * (settings.concurrency + settings.queue).max(1))
        .build()?
        .block_on(run(Arc::new(settings)))
}

async fn run(settings: Arc<Settings>) -> Result<()> {
    let configs = Configs::follow(&settings).await?;
    let metrics = Arc::new(Metrics::new());
    let evaluator = Evaluator::new(
        Arc::clone(&settings),
        Arc::clone(&configs),
        Arc::clone(&metrics),
    )?;
    let (reporter, health) = tonic_health::server::health_reporter();
    let is_ready = configs.ask(|_| ()).is_some();
    report_health(&reporter, is_ready).await;
    let reflection = || {
        let builder = tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS);
        builder.register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let gate = Gate::new(evaluator, Arc::clone(&settings), Arc::clone(&metrics));
    let mut server = Server::builder();
    if let Some(age) = settings.connection_age {
        // With a grace period too, tonic would close the connection without telling the client.
        server = server.max_connection_age(age);
    }
    let router = server
        .add_service(gate)
        .add_service(health)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);

    let stop = stop_signal()?;
    let listener = listen(&settings.address).await?;
    let metrics_listener = listen(&settings.metrics_address).await?;
    tracing::info!(address = %listener.local_addr()?, metrics = %metrics_listener.local_addr()?, "listening");
    tokio::spawn(metrics.serve(metrics_listener));
    let (stopping, stopped) = tokio::sync::oneshot::channel();
    let incoming = TcpIncoming::from(listener)
        .with_nodelay(Some(true))
        .map(|socket| socket.map(Connection::new));
    let mut serving =
        tokio::spawn(router.serve_with_incoming_shutdown(incoming, async { drop(stopped.await) }));
    let report_readiness = async {
        configs.ready().await;
        report_health(&reporter, true).await;
        std::future::pending().await
    };
    tokio::select! {
        ended = &mut serving => return Ok(ended??),
        () = stop => tracing::info!("draining"),
        () = report_readiness => {}
    }
    report_health(&reporter, false).await;
    let _ = stopping.send(());
    // No call outlasts its limit, but a client can keep a stream of health or reflection open for ever.
    tokio::time::timeout(settings.time_limit + Duration::from_secs(1), serving)
        .await
        .map_or(Ok(()), |ended| Ok(ended??))
}

async fn report_health(reporter: &HealthReporter, is_serving: bool) {
    let status = if is_serving {
        ServingStatus::Serving
    } else {
        ServingStatus::NotServing
    };
    for service in ["", Gate::NAME] {
        reporter.set_service_status(service, status).await;
    }
}

async fn listen(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .map_err(|error| Error::from(error).context(format_args!("cannot listen on {address}")))
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
