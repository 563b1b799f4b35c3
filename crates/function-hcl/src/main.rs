//! The server of function-hcl.
//!
//! ```sh
//! function-hcl --insecure --address 127.0.0.1:9443
//! ```

mod asked;
mod cache;
mod dump;
mod function;
mod input;
mod listen;
mod memory;
mod request;
mod response;
mod service;
#[cfg(test)]
mod tests;
mod wire;

#[expect(unreachable_pub, clippy::enum_variant_names, reason = "generated")]
mod proto {
    tonic::include_proto!("apiextensions.r#fn.proto.v1");
}

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// A Crossplane function whose compositions are HCL
#[derive(Parser)]
#[command(name = "function-hcl", version)]
struct Arguments {
    /// Where to listen. An empty host is every interface
    #[arg(long, default_value = ":9443")]
    address: String,
    /// The kind of address
    #[arg(long, default_value = "tcp", value_parser = ["tcp", "tcp4", "tcp6", "unix"])]
    network: String,
    /// The folder of tls.crt, tls.key and the ca.crt that clients are checked against
    #[arg(long, value_name = "DIR", env = "TLS_SERVER_CERTS_DIR")]
    tls_certs_dir: Option<std::ffi::OsString>,
    /// Serve without TLS
    #[arg(long, num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true")]
    insecure: Option<bool>,
    /// How many calls are evaluated at once. Further calls wait
    #[arg(long, value_name = "CALLS", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256))]
    concurrency: u16,
    /// The memory that all calls may hold together. Past it, the one that takes many steps fails
    #[arg(long, value_name = "MIB", default_value = "512")]
    max_memory: NonZeroUsize,
    /// Write readable logs, not JSON
    #[arg(short, long, num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true")]
    debug: Option<bool>,
}

type Failure = Box<dyn std::error::Error>;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let logs = tracing_subscriber::fmt()
        .with_target(false)
        .with_writer(std::io::stderr)
        .log_internal_errors(false);
    if arguments.debug == Some(true) {
        logs.init()
    } else {
        logs.json().flatten_event(true).init()
    }
    // The message of a panic can quote a connection detail.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(
            place = panic.location().map(ToString::to_string),
            "panicked"
        )
    }));
    let Err(failure) = run(arguments) else {
        return ExitCode::SUCCESS;
    };
    let causes =
        std::iter::successors(Some(&*failure), |cause| cause.source()).map(ToString::to_string);
    eprintln!("Error: {}", causes.collect::<Vec<_>>().join(": "));
    ExitCode::FAILURE
}

fn run(arguments: Arguments) -> Result<(), Failure> {
    let certificates =
        match (
            arguments.insecure,
            arguments.tls_certs_dir.filter(|folder| !folder.is_empty()),
        ) {
            (Some(true), _) => None,
            (_, Some(folder)) => Some(PathBuf::from(folder)),
            _ => return Err(
                "no credentials: give --tls-certs-dir or TLS_SERVER_CERTS_DIR, or else --insecure"
                    .into(),
            ),
        };
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    runtime
        .enable_all()
        .thread_stack_size(hcl_lang::limits::STACK_BYTES)
        .max_blocking_threads(arguments.concurrency.into());
    runtime.build()?.block_on(listen::serve(
        &arguments.network,
        &arguments.address,
        certificates.as_deref(),
        arguments.concurrency,
        memory::Budget::new(arguments.max_memory.get())?,
    ))
}
