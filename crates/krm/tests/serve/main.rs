//! `krm serve` on loopback, through a gRPC client.

#![cfg(target_os = "linux")]

mod calls;
mod golden;
mod load;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use krm_core::yaml::Node;
use krm_server::proto::EvaluateFunctionRequest;
use krm_server::proto::function_evaluator_client::FunctionEvaluatorClient;
use tonic::Status;
use tonic::transport::{Channel, Endpoint};

struct Server {
    process: Child,
    address: String,
    metrics: String,
    channel: Channel,
    log: Arc<Mutex<String>>,
}

impl Server {
    fn start(flags: &[&str]) -> Self {
        let krm = std::env::var("KRM_BIN").map_or(env!("CARGO_BIN_EXE_krm").to_owned(), |folder| {
            format!("{folder}/krm")
        });
        let mut command = Command::new(krm);
        command
            .args([
                "serve",
                "--address=127.0.0.1:0",
                "--metrics-address=127.0.0.1:0",
            ])
            .args(flags);
        let mut process = command
            .env("SERVER_SECRET", "x")
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let first = Node::parse(lines.next().unwrap()).unwrap();
        let field = |key| {
            first
                .get(key)
                .unwrap_or_else(|| panic!("{first:?}"))
                .text()
                .unwrap()
                .to_owned()
        };
        let log = Arc::new(Mutex::new(String::new()));
        let sink = Arc::clone(&log);
        std::thread::spawn(move || {
            lines.for_each(|line| sink.lock().unwrap().extend([&line, "\n"]))
        });
        let channel = Endpoint::from_shared(format!("http://{}", field("address")))
            .unwrap()
            .connect_lazy();
        Self {
            process,
            address: field("address"),
            metrics: field("metrics"),
            channel,
            log,
        }
    }

    fn send(
        &self,
        request: EvaluateFunctionRequest,
    ) -> impl Future<Output = Result<String, Status>> + use<> {
        let mut client = FunctionEvaluatorClient::new(self.channel.clone())
            .max_decoding_message_size(usize::MAX);
        async move {
            Ok(String::from_utf8(
                client
                    .evaluate_function(request)
                    .await?
                    .into_inner()
                    .resource_list,
            )
            .unwrap())
        }
    }

    fn children(&self) -> usize {
        let statuses = std::fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| std::fs::read_to_string(entry.ok()?.path().join("status")).ok());
        statuses
            .filter(|status| status.contains(&format!("\nPPid:\t{}\n", self.process.id())))
            .count()
    }

    fn has_logged(&self, text: &str) -> bool {
        self.log.lock().unwrap().contains(text)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// A call on one pod, with the `data` of a ConfigMap.
fn request(image: &str, data: &str) -> EvaluateFunctionRequest {
    let list = format!(
        "kind: ResourceList\nitems: [{{apiVersion: v1, kind: Pod, metadata: {{name: private-name}}}}]\n\
         functionConfig: {{apiVersion: v1, kind: ConfigMap, data: {{{data}}}}}\n"
    );
    EvaluateFunctionRequest {
        resource_list: list.into(),
        image: image.into(),
        ..Default::default()
    }
}

fn script(source: &str) -> EvaluateFunctionRequest {
    request("starlark:v0.5", &format!("source: {source:?}"))
}

async fn eventually(mut holds: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("it never came to hold");
}
