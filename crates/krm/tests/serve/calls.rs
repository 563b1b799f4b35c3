use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;

use krm_server::proto::function_evaluator_server::{FunctionEvaluator, FunctionEvaluatorServer};
use krm_server::proto::{EvaluateFunctionRequest, EvaluateFunctionResponse};
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::{Server, eventually, request, script};

#[track_caller]
fn fails(answer: Result<String, Status>, code: Code, said: &str) {
    let status = answer.unwrap_err();
    assert!(
        status.code() == code && status.message().contains(said),
        "{status:?}"
    );
}

fn tagged(image: &str, tag: &str) -> EvaluateFunctionRequest {
    EvaluateFunctionRequest {
        tag: tag.into(),
        ..request(image, "namespace: shop")
    }
}

/// A folder with a shell script for each tag of `example.org/fn`.
fn binaries(scripts: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut config = "functions:\n".to_owned();
    for (tag, text) in scripts {
        std::fs::write(folder.path().join(tag), format!("#!/bin/sh\n{text}")).unwrap();
        std::fs::set_permissions(folder.path().join(tag), PermissionsExt::from_mode(0o755))
            .unwrap();
        config += &format!("- {{function: {tag}, images: ['example.org/fn:{tag}']}}\n");
    }
    std::fs::write(folder.path().join("config.yaml"), config).unwrap();
    folder
}

#[tokio::test]
async fn built_ins_answer_by_tag_or_constraint_and_are_counted() {
    let server = Server::start(&[]);
    let health = HealthClient::new(server.channel.clone())
        .check(HealthCheckRequest::default())
        .await
        .unwrap();
    assert_eq!(health.into_inner().status, 1);
    assert!(
        server
            .send(tagged("gcr.io/kpt-fn/set-namespace:v0.4.1", ""))
            .await
            .unwrap()
            .contains("namespace: shop}")
    );
    assert!(
        !server
            .send(tagged("set-namespace:v0.4", "0.2"))
            .await
            .unwrap()
            .contains("depends-on")
    );
    fails(
        server.send(tagged("set-namespace", "0.3")).await,
        Code::NotFound,
        "\"0.3\"",
    );
    fails(
        server.send(tagged("set-namespace", "latest")).await,
        Code::NotFound,
        "set-namespace",
    );
    fails(
        server.send(tagged("a b", "1")).await,
        Code::Unknown,
        "failed to parse image",
    );
    fails(
        server.send(request("set-namespace", "namspace: x")).await,
        Code::Internal,
        "[near-miss]\nerror: ",
    );
    fails(
        server
            .send(request("kubeconform", "schema_location: /tmp"))
            .await,
        Code::Internal,
        "/tmp",
    );

    let (mut stream, mut page) = (
        std::net::TcpStream::connect(&server.metrics).unwrap(),
        String::new(),
    );
    stream
        .write_all(b"GET /metrics HTTP/1.0\r\n\r\n")
        .and_then(|()| stream.read_to_string(&mut page))
        .unwrap();
    assert!(
        page.contains(r#"_count{function="set-namespace",executor="builtin",outcome="ok"} 2"#),
        "{page}"
    );
    eventually(|| server.has_logged("kubeconform")).await;
    assert!(!server.has_logged("private-name") && !server.has_logged("namspace"));
}

#[tokio::test]
async fn binaries_come_from_configs_that_are_read_again() {
    let folder = binaries(&[
        ("v1", "cat"),
        ("v2", "echo why >&2; exit 3"),
        ("v3", "true"),
    ]);
    let (server, config) = (
        Server::start(&["--functions", folder.path().to_str().unwrap()]),
        folder.path().join("config.yaml"),
    );
    let first = tagged("example.org/fn", "<2");
    assert_eq!(
        server.send(first.clone()).await.unwrap().as_bytes(),
        first.resource_list
    );
    fails(
        server.send(tagged("example.org/fn:v2", "")).await,
        Code::Internal,
        "\"example.org/fn:v2\": exit status 3 (why)",
    );
    fails(
        server.send(tagged("example.org/fn:v3", "")).await,
        Code::Internal,
        "the function wrote nothing",
    );
    let naming = EvaluateFunctionRequest {
        exec_path: folder.path().join("v1").display().to_string(),
        ..tagged("other", "")
    };
    fails(server.send(naming).await, Code::NotFound, "other");

    let replace = |text| {
        std::fs::write(config.with_extension("new"), text)
            .and_then(|()| std::fs::rename(config.with_extension("new"), &config))
    };
    replace("functions: [").unwrap();
    eventually(|| server.has_logged("last good set")).await;
    server.send(first.clone()).await.unwrap();
    replace("").unwrap();
    eventually(|| server.has_logged("is empty")).await;
    server.send(first.clone()).await.unwrap();
    replace("functions: []").unwrap();
    eventually(|| server.has_logged("read again")).await;
    fails(server.send(first).await, Code::NotFound, "example.org/fn");
}

#[tokio::test]
async fn unknown_images_go_upstream() {
    let folder = binaries(&[("v1", "cat; echo '# from upstream'"), ("v2", "exit 3")]);
    let upstream = Server::start(&[
        "--no-builtins",
        "--functions",
        folder.path().to_str().unwrap(),
    ]);
    let server = Server::start(&["--upstream", &upstream.address]);
    let sent = tagged("example.org/fn", "1");
    let answer = server.send(sent.clone()).await.unwrap();
    assert_eq!(
        answer.as_bytes(),
        [&sent.resource_list[..], b"# from upstream\n"].concat()
    );
    fails(
        server.send(tagged("example.org/fn:v2", "")).await,
        Code::Internal,
        "exit status 3",
    );
    server.send(tagged("set-namespace", "")).await.unwrap();
    drop(upstream);
    assert!(server.send(tagged("example.org/fn", "1")).await.is_err());
}

#[tokio::test]
async fn a_script_is_confined() {
    let server = Server::start(&["--script-memory=64"]);
    fails(
        server.send(script("fail(ctx.environment)")).await,
        Code::Internal,
        "(error: fail: {}\nTraceback",
    );
    fails(
        server.send(script("s = 'x' * 500000000")).await,
        Code::Internal,
        "--script-memory",
    );
    fails(
        server.send(script("fail('é' * 100000)")).await,
        Code::Internal,
        "more bytes)",
    );
    let impatient = Server::start(&["--timeout=1"]);
    fails(
        impatient.send(script("while True: pass")).await,
        Code::DeadlineExceeded,
        "--timeout",
    );
    eventually(|| impatient.has_logged(r#""outcome":"timeout""#)).await;
    eventually(|| server.children() + impatient.children() == 0).await;
}

#[tokio::test]
async fn overload_is_refused_and_a_cancelled_call_frees_its_place() {
    let server = Server::start(&["--concurrency=1", "--queue=0"]);
    let runaway = tokio::spawn(server.send(script("while True: pass")));
    eventually(|| server.children() == 1).await;
    fails(
        server.send(script("pass")).await,
        Code::ResourceExhausted,
        "--queue",
    );
    server.send(tagged("set-namespace", "")).await.unwrap();
    runaway.abort();
    eventually(|| server.children() == 0).await;
    server.send(script("pass")).await.unwrap();
}

#[tokio::test]
async fn large_messages_pass_up_to_a_limit_that_is_named() {
    let large = request(
        "set-namespace",
        &format!("namespace: shop, other: {}", "x".repeat(9 << 20)),
    );
    assert!(Server::start(&[]).send(large).await.unwrap().len() > 9 << 20);
    let small = Server::start(&["--max-request-body-size=200"]);
    fails(
        small
            .send(request("set-labels", &"a: b, ".repeat(100)))
            .await,
        Code::ResourceExhausted,
        "request is larger than 200 bytes; raise --max",
    );
    fails(
        small.send(request("set-labels", "a: b")).await,
        Code::ResourceExhausted,
        "answer is larger",
    );
    let medium = Server::start(&["--max-request-body-size=2000"]);
    let growing = script("ctx.resource_list['items'][0]['a'] = 'x' * 3000");
    fails(
        medium.send(growing).await,
        Code::ResourceExhausted,
        "answer is larger",
    );
}

#[tokio::test]
async fn sigterm_lets_calls_end() {
    let folder = binaries(&[("v1", "until [ -e \"$0.go\" ]; do sleep 0.01; done; cat")]);
    let mut server = Server::start(&["--functions", folder.path().to_str().unwrap()]);
    let call = tokio::spawn(server.send(tagged("example.org/fn:v1", "")));
    eventually(|| server.children() == 1).await;
    std::process::Command::new("sh")
        .args(["-c", &format!("kill {}", server.process.id())])
        .status()
        .unwrap();
    eventually(|| server.has_logged("draining")).await;
    std::fs::write(folder.path().join("v1.go"), "").unwrap();
    call.await.unwrap().unwrap();
    eventually(|| {
        server
            .process
            .try_wait()
            .unwrap()
            .is_some_and(|status| status.success())
    })
    .await;
}

#[tokio::test]
async fn a_status_hides_the_secrets_of_its_request() {
    let folder = binaries(&[("v1", "cat >&2; exit 1")]);
    let server = Server::start(&["--functions", folder.path().to_str().unwrap()]);
    let list = "kind: ResourceList\nitems: [{kind: Secret, stringData: {p: plum-orchard}}]\n\
                functionConfig: {apiVersion: v1, kind: ConfigMap, data: {source: 'fail(ctx.resource_list)'}}";
    for image in ["starlark:v0.5", "example.org/fn:v1"] {
        let request = EvaluateFunctionRequest {
            resource_list: list.into(),
            ..request(image, "")
        };
        let status = server.send(request).await.unwrap_err();
        assert!(
            status.message().contains("<redacted>") && !status.message().contains("plum"),
            "{status:?}"
        );
    }
}

/// Refuses every call with a message of 220 KB, as Porch's runner does after a long stderr.
struct Verbose;

#[tonic::async_trait]
impl FunctionEvaluator for Verbose {
    async fn evaluate_function(
        &self,
        _: tonic::Request<EvaluateFunctionRequest>,
    ) -> Result<tonic::Response<EvaluateFunctionResponse>, Status> {
        Err(Status::internal(format!(
            "the cause{}",
            "x".repeat(220_000)
        )))
    }
}

#[tokio::test]
async fn a_long_error_of_the_upstream_keeps_its_code_and_its_start() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = Server::start(&["--upstream", &listener.local_addr().unwrap().to_string()]);
    let incoming = tonic::transport::server::TcpIncoming::from(listener);
    tokio::spawn(
        tonic::transport::Server::builder()
            .serve_with_incoming(FunctionEvaluatorServer::new(Verbose), incoming),
    );
    fails(
        server.send(tagged("example.org/fn:v1", "")).await,
        Code::Internal,
        "the causexxx",
    );
}

#[test]
#[cfg(not(feature = "cluster"))]
fn without_the_feature_the_flag_says_how_to_get_it() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_krm"));
    let output = command
        .args(["serve", "--pod-namespace=a"])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("add `--features cluster`"));
}
