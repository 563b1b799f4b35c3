//! Sockets, TLS and stopping.

use std::net::ToSocketAddrs;
use std::path::Path;
use std::time::Duration;

use tokio::net::{TcpListener, UnixListener};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tonic::codegen::tokio_stream::wrappers::UnixListenerStream;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Certificate, Identity, Server, ServerTlsConfig};

use crate::Failure;
use crate::memory::Budget;
use crate::service::{Beta, server};

const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// Below the 30 s that Kubernetes waits. A client can keep a stream of reflection open for ever.
const DRAIN_TIME: Duration = Duration::from_secs(25);

/// A call that waits holds its request. With this many open on a connection for each that is
/// evaluated, the client keeps further calls back.
const OPEN_CALLS_PER_EVALUATION: u32 = 4;

pub(crate) async fn serve(
    network: &str,
    address: &str,
    certificates: Option<&Path>,
    concurrency: u16,
    budget: Budget,
) -> Result<(), Failure> {
    let mut builder = Server::builder()
        .max_concurrent_streams(u32::from(concurrency) * OPEN_CALLS_PER_EVALUATION);
    if let Some(folder) = certificates {
        builder = builder.tls_config(tls(folder)?).map_err(|error| {
            let cause = std::error::Error::source(&error)
                .map(ToString::to_string)
                .unwrap_or_default();
            format!(
                "tls.crt, tls.key or ca.crt in {} is not usable: {cause}",
                folder.display()
            )
        })?;
    }
    let (service, reflection) = (server(budget), || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
    });
    let router = builder
        .add_service(Beta(service.clone()))
        .add_service(service);
    let router = router
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);

    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    let (stopping, mut stopped) = watch::channel(());
    let stop = async move { drop(stopped.changed().await) };
    let cannot_listen = |error| format!("cannot listen on {address}: {error}");
    let mut serving = if network == "unix" {
        let listener = UnixListener::bind(address).map_err(cannot_listen)?;
        tracing::info!(address, "listening");
        tokio::spawn(router.serve_with_incoming_shutdown(UnixListenerStream::new(listener), stop))
    } else {
        let listener = bind(network, address).await.map_err(cannot_listen)?;
        tracing::info!(address = %listener.local_addr()?, "listening");
        tokio::spawn(router.serve_with_incoming_shutdown(
            TcpIncoming::from(listener).with_nodelay(Some(true)),
            stop,
        ))
    };
    tokio::select! {
        ended = &mut serving => return Ok(ended??),
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    drop(stopping);
    let ended = tokio::time::timeout(DRAIN_TIME, serving).await;
    if network == "unix" {
        std::fs::remove_file(address)?;
    }
    ended.map_or(Ok(()), |ended| Ok(ended??))
}

fn tls(folder: &Path) -> Result<ServerTlsConfig, Failure> {
    let read = |name| {
        std::fs::read(folder.join(name))
            .map_err(|error| format!("cannot read {}: {error}", folder.join(name).display()))
    };
    let identity = Identity::from_pem(read("tls.crt")?, read("tls.key")?);
    Ok(ServerTlsConfig::new()
        .identity(identity)
        .client_ca_root(Certificate::from_pem(read("ca.crt")?))
        .timeout(Duration::from_secs(30)))
}

async fn bind(network: &str, address: &str) -> std::io::Result<TcpListener> {
    let mut candidates = Vec::new();
    // `[::]` takes IPv4 too, and the other is for a machine without IPv6.
    for host in if address.starts_with(':') {
        &["[::]", "0.0.0.0"][..]
    } else {
        &[""]
    } {
        candidates.extend(format!("{host}{address}").to_socket_addrs()?);
    }
    candidates.retain(|candidate| network != if candidate.is_ipv4() { "tcp6" } else { "tcp4" });
    TcpListener::bind(&candidates[..]).await
}
