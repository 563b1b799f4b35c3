//! Follows the FunctionConfigs of one namespace.

mod writer;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use krm_core::{Error, Result};
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind};
use kube::config::KubeConfigOptions;
use kube::runtime::watcher::{self, Event};
use kube::{Client, Config, ResourceExt};
use serde_json::{Value as Json, json};
use tokio::sync::watch;

use super::Configs;
use super::selection::{Selection, Verdict};
use crate::Settings;

/// How often a failed request is repeated, and how soon a new binary is noticed.
const PAUSE: Duration = Duration::from_millis(500);
/// A watch is renewed after this time, so that a connection which died in silence is noticed.
const WATCH_SECONDS: u32 = 10;
/// A connection that is silent for this long is dropped, even one that waits in the pool.
const MAX_SILENCE: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 3);

/// By name, so that all replicas give the same config the first turn.
type Objects = BTreeMap<String, Arc<Json>>;
type Verdicts = BTreeMap<String, (Arc<Json>, Verdict)>;

/// Starts the watch. It fails only if there is no account for the cluster.
pub(super) async fn watch(
    namespace: &str,
    settings: Arc<Settings>,
    configs: Arc<Configs>,
) -> Result<()> {
    let kind = GroupVersionKind::gvk("config.porch.kpt.dev", "v1alpha1", "FunctionConfig");
    let client = connect()
        .await
        .map_err(|error| error.context("--pod-namespace"))?;
    let api = Api::namespaced_with(client, namespace, &ApiResource::from_gvk(&kind));
    let (objects, verdicts) = (watch::Sender::new(None), watch::Sender::default());
    // An upstream is Porch's own runner, which owns the status and the finalizer.
    if settings.upstream.is_none() {
        tokio::spawn(writer::keep_written(api.clone(), verdicts.subscribe()));
    }
    tokio::spawn(keep_applied(
        objects.subscribe(),
        settings,
        configs,
        verdicts,
    ));
    tokio::spawn(keep_listed(api, objects));
    Ok(())
}

/// ~/.kube/config is not a choice, since it may name a cluster that a trial must not write to.
async fn connect() -> Result<Client> {
    let mut config = match std::env::var_os("KUBECONFIG").filter(|files| !files.is_empty()) {
        Some(_) => Config::from_kubeconfig(&KubeConfigOptions::default())
            .await
            .map_err(|error| {
                Error::new(format!("cannot use KUBECONFIG: {}", with_causes(&error)))
            })?,
        None => Config::incluster().map_err(|error| {
            let cause = with_causes(&error);
            Error::new(format!(
                "run in a pod with a service account, or set KUBECONFIG: {cause}"
            ))
        })?,
    };
    config.read_timeout = Some(MAX_SILENCE);
    Client::try_from(config).map_err(|error| Error::new(with_causes(&error)))
}

/// Keeps `objects` equal to the cluster's. While the cluster is away, they stay as they were.
async fn keep_listed(api: Api<DynamicObject>, objects: watch::Sender<Option<Objects>>) {
    let start = || {
        watcher::watcher(
            api.clone(),
            watcher::Config::default().timeout(WATCH_SECONDS),
        )
        .boxed()
    };
    let (mut events, mut relisted, mut trouble) = (start(), Objects::new(), Trouble::default());
    while let Some(event) = events.next().await {
        match event {
            Ok(Event::Init) => relisted.clear(),
            Ok(Event::InitApply(object)) => add(&mut relisted, &object),
            Ok(Event::InitDone) => {
                tracing::info!(count = relisted.len(), "listed the FunctionConfigs");
                objects.send_replace(Some(std::mem::take(&mut relisted)));
            }
            Ok(Event::Apply(object)) => {
                objects.send_modify(|all| add(all.get_or_insert_default(), &object))
            }
            Ok(Event::Delete(object)) => objects.send_modify(|all| {
                all.get_or_insert_default().remove(&object.name_any());
            }),
            // Porch up to v1.5.8 has no such kind, and the server must get ready there too.
            Err(error) if is_unknown_kind(&error) => {
                trouble.log(
                    "the cluster has no CRD of FunctionConfigs",
                    with_causes(&error),
                );
                objects.send_replace(Some(Objects::new()));
                tokio::time::sleep(PAUSE).await;
                events = start();
            }
            Err(error) => {
                trouble.log(
                    "cannot watch the FunctionConfigs, so the last ones stay",
                    with_causes(&error),
                );
                tokio::time::sleep(PAUSE).await;
            }
        }
    }
}

fn is_unknown_kind(error: &watcher::Error) -> bool {
    use watcher::Error::{InitialListFailed, WatchError, WatchFailed, WatchStartFailed};
    match error {
        InitialListFailed(kube::Error::Api(status))
        | WatchStartFailed(kube::Error::Api(status))
        | WatchFailed(kube::Error::Api(status))
        | WatchError(status) => status.code == 404,
        _ => false,
    }
}

fn add(objects: &mut Objects, object: &DynamicObject) {
    objects.insert(object.name_any(), Arc::new(json!(object)));
}

/// Applies the objects when they change, and after each pause too, since binaries come and go.
async fn keep_applied(
    mut objects: watch::Receiver<Option<Objects>>,
    settings: Arc<Settings>,
    configs: Arc<Configs>,
    verdicts: watch::Sender<Verdicts>,
) {
    let selection = Selection {
        builtins: &configs.builtins,
        functions: settings.functions.as_deref(),
    };
    loop {
        let current = objects.borrow_and_update().clone();
        if let Some(current) = current {
            let (selected, found) =
                selection.select(&Vec::from_iter(current.values().map(Arc::as_ref)));
            configs.change(|sources| sources.cluster = Some(selected));
            let found = current.into_iter().zip(found);
            let found: Verdicts = found
                .map(|((name, object), verdict)| (name, (object, verdict)))
                .collect();
            log_changes(&verdicts.borrow(), &found, settings.upstream.is_some());
            verdicts.send_replace(found);
        }
        if let Ok(Err(_)) = tokio::time::timeout(PAUSE, objects.changed()).await {
            return;
        }
    }
}

fn log_changes(before: &Verdicts, now: &Verdicts, has_upstream: bool) {
    let generation_of = |object: &Json| object["metadata"]["generation"].as_i64();
    for (config, (object, verdict)) in now {
        let generation = generation_of(object);
        let earlier = before
            .get(config)
            .map(|(object, verdict)| (generation_of(object), verdict));
        match verdict {
            _ if earlier == Some((generation, verdict)) => {}
            Verdict::Applied => tracing::info!(config, generation, "applied a FunctionConfig"),
            Verdict::Deleted => tracing::info!(config, "dropped a FunctionConfig"),
            Verdict::LacksBinary(reason) if has_upstream => {
                tracing::info!(
                    config,
                    generation,
                    reason,
                    "left a FunctionConfig's binary to the upstream"
                );
            }
            Verdict::LacksBinary(error) | Verdict::Invalid(error) => {
                tracing::error!(config, generation, error, "cannot apply a FunctionConfig");
            }
        }
    }
    for (config, (_, verdict)) in before {
        if !now.contains_key(config) && *verdict != Verdict::Deleted {
            tracing::info!(config, "dropped a FunctionConfig");
        }
    }
}

/// Logs a fault that repeats once a minute, and not at each try.
#[derive(Default)]
struct Trouble(Option<(String, Instant)>);

impl Trouble {
    fn log(&mut self, message: &str, error: String) {
        let is_repeated = self
            .0
            .as_ref()
            .is_some_and(|(last, time)| *last == error && time.elapsed() < Duration::from_secs(60));
        if !is_repeated {
            tracing::warn!(error, "{message}");
            self.0 = Some((error, Instant::now()));
        }
    }
}

/// kube's errors often say only "client error", and keep the reason in their causes.
fn with_causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        let cause = cause.to_string();
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
