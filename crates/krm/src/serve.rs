//! `krm serve`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, value_parser};
use krm_core::{Error, Result};
use krm_engine::{DEFAULT_PREFIX, Registry};
use krm_server::Settings;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[derive(Args)]
pub(crate) struct Serve {
    /// Where to listen. The protocol has no authentication
    #[arg(long, value_name = "HOST:PORT", default_value_t = defaults().address)]
    address: String,
    /// The port, in the place of that in --address
    #[arg(long, value_name = "PORT")]
    port: Option<u16>,
    /// Where to serve /metrics
    #[arg(long, value_name = "HOST:PORT", default_value_t = defaults().metrics_address)]
    metrics_address: String,
    /// The folder of the binaries. Without --function-config, its YAML files are the configs
    #[arg(long, value_name = "DIR")]
    functions: Option<PathBuf>,
    /// Porch's FunctionConfig objects, or the older config.yaml. They are read again when they change
    #[arg(long, alias = "config", value_name = "FILE|DIR")]
    function_config: Vec<PathBuf>,
    /// Watch the FunctionConfigs of this namespace, with the pod's account or KUBECONFIG
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pod_namespace: Option<String>,
    /// The function-runner for every other image
    #[arg(long, value_name = "HOST:PORT")]
    upstream: Option<String>,
    /// Run the catalog's images only as the configs say
    #[arg(long)]
    no_builtins: bool,
    /// The prefix that "" stands for in a config
    #[arg(long, value_name = "PREFIX", default_value = DEFAULT_PREFIX, value_parser = crate::arguments::prefix)]
    default_image_prefix: String,
    /// The largest request or answer
    #[arg(long, value_name = "BYTES", default_value_t = defaults().max_message_bytes)]
    max_request_body_size: usize,
    /// How many built-ins run at once, and how many child processes beside them
    #[arg(long, value_name = "N", default_value_t = defaults().concurrency as u16, value_parser = value_parser!(u16).range(1..=256))]
    concurrency: u16,
    /// How many further calls may wait
    #[arg(long, value_name = "N", default_value_t = defaults().queue as u32)]
    queue: u32,
    /// How long a call may take
    #[arg(long, value_name = "SECONDS", default_value_t = defaults().time_limit.as_secs() as u32)]
    timeout: u32,
    /// How much memory a call of a script, such as one of starlark, may use
    #[arg(long, value_name = "MIB", default_value_t = (defaults().script_bytes >> 20) as u32)]
    script_memory: u32,
    /// When to ask a client to connect again, so that it may reach another replica. 0 is never
    #[arg(long, value_name = "SECONDS", default_value_t = defaults().connection_age.unwrap_or_default().as_secs() as u32)]
    max_connection_age: u32,
    /// 0 logs errors, 1 warnings too, and 2 or more each call too
    #[arg(long, value_name = "N", default_value_t = 2)]
    log_level: u8,
}

fn defaults() -> Settings {
    Settings::new(Registry::new())
}

pub(crate) fn run(arguments: Serve, registry: Registry) -> Result<ExitCode> {
    if let Some(folder) = &arguments.functions
        && !folder.is_dir()
    {
        return Err(Error::new(format!(
            "--functions: {} is not a folder",
            folder.display()
        )));
    }
    let mut settings = Settings::new(
        registry
            .with_builtins(!arguments.no_builtins)
            .with_default_prefix(&arguments.default_image_prefix),
    );
    settings.address = match (arguments.port, arguments.address.rsplit_once(':')) {
        (Some(port), Some((host, _))) => format!("{host}:{port}"),
        (Some(port), None) => format!("{}:{port}", arguments.address),
        (None, _) => arguments.address,
    };
    settings.pod_namespace = arguments.pod_namespace;
    let age = Duration::from_secs(arguments.max_connection_age.into());
    settings.connection_age = Some(age).filter(|age| !age.is_zero());
    settings.metrics_address = arguments.metrics_address;
    settings.upstream = arguments.upstream;
    settings.configs = if arguments.function_config.is_empty() {
        Vec::from_iter(arguments.functions.clone())
    } else {
        arguments.function_config
    };
    settings.functions = arguments.functions.map(std::path::absolute).transpose()?;
    settings.concurrency = arguments.concurrency.into();
    settings.queue = arguments.queue as usize;
    settings.max_message_bytes = arguments.max_request_body_size;
    settings.time_limit = Duration::from_secs(arguments.timeout.into());
    settings.script_bytes = u64::from(arguments.script_memory) << 20;
    settings.isolated = vec![std::env::current_exe()?.into(), "isolated".into()];

    start_logging(arguments.log_level);
    krm_server::serve(settings).map(|()| ExitCode::SUCCESS)
}

fn start_logging(level: u8) {
    let level = match level {
        0 => LevelFilter::ERROR,
        1 => LevelFilter::WARN,
        _ => LevelFilter::INFO,
    };
    // The server reports once what kube would log at each try.
    let filter = Targets::new()
        .with_default(level)
        .with_target("kube_", LevelFilter::OFF);
    let lines = tracing_subscriber::fmt::layer()
        .json()
        .flatten_event(true)
        .with_target(false)
        .with_writer(std::io::stderr)
        .log_internal_errors(false);
    tracing_subscriber::registry()
        .with(lines)
        .with(filter)
        .init();
    // The message of a panic can quote a resource.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(
            place = panic.location().map(ToString::to_string),
            "panicked"
        )
    }));
}
