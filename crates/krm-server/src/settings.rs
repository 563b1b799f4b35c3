//! How the server runs.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use krm_engine::Registry;

/// How the server runs. Start from [`Settings::new`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Where it listens. The protocol has no authentication, so the default is loopback.
    pub address: String,
    /// Where it serves Prometheus metrics.
    pub metrics_address: String,
    /// The built-ins and the default prefix.
    pub registry: Registry,
    /// Files and folders of FunctionConfig objects, which are read again when they change.
    pub configs: Vec<PathBuf>,
    /// The folder in which the configs' relative paths start. By default that is each file's own.
    pub functions: Option<PathBuf>,
    /// The namespace whose FunctionConfigs are watched. This needs the cargo feature `cluster`.
    pub pod_namespace: Option<String>,
    /// After this time a connection is ended gracefully, so that its client may reach another replica.
    pub connection_age: Option<Duration>,
    /// The `host:port` of the evaluator for all other images.
    pub upstream: Option<String>,
    /// The largest request or answer.
    pub max_message_bytes: usize,
    /// How many built-ins run at once, and how many child processes beside them.
    pub concurrency: usize,
    /// How many further calls may wait, or be upstream.
    pub queue: usize,
    /// How long a call may take, its wait included.
    pub time_limit: Duration,
    /// How much memory a script may use.
    pub script_bytes: u64,
    /// The program, and its first arguments, that calls [`krm_engine::run_isolated`] with the three
    /// arguments that follow.
    pub isolated: Vec<OsString>,
}

impl Settings {
    /// The default settings, with the built-ins of `registry`.
    pub fn new(registry: Registry) -> Self {
        Self {
            address: "127.0.0.1:9445".to_owned(),
            metrics_address: "127.0.0.1:9464".to_owned(),
            registry,
            configs: Vec::new(),
            functions: None,
            pod_namespace: None,
            connection_age: Some(Duration::from_secs(30)),
            upstream: None,
            max_message_bytes: 64 << 20,
            concurrency: 16,
            queue: 256,
            time_limit: Duration::from_secs(120),
            script_bytes: 1 << 30,
            isolated: vec!["krm".into(), "isolated".into()],
        }
    }
}
