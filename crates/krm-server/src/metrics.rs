//! Prometheus metrics.

use std::sync::Arc;
use std::time::Duration;

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(crate) struct Metrics {
    registry: Registry,
    calls: Family<[(&'static str, String); 3], Histogram>,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let calls = Family::<_, _>::new_with_constructor(|| {
            Histogram::new(exponential_buckets(0.0005, 4.0, 10))
        });
        let mut registry = Registry::default();
        registry.register(
            "krm_evaluation_seconds",
            "How long calls took, their wait included",
            calls.clone(),
        );
        Self { registry, calls }
    }

    pub(crate) fn count(&self, function: &str, executor: &str, outcome: &str, elapsed: Duration) {
        let labels = [
            ("function", function),
            ("executor", executor),
            ("outcome", outcome),
        ];
        self.calls
            .get_or_create(&labels.map(|(name, value)| (name, value.to_owned())))
            .observe(elapsed.as_secs_f64());
    }

    pub(crate) async fn serve(self: Arc<Self>, listener: TcpListener) {
        let page = move || async move {
            let mut text = String::new();
            // Writing to a string cannot fail.
            let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
            ([("content-type", CONTENT_TYPE)], text)
        };
        let router = axum::Router::new().route("/metrics", axum::routing::get(page));
        let _ = axum::serve(listener, router).await;
    }
}
