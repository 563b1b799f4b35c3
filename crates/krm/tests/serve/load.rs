use std::time::Duration;

use tokio::task::JoinSet;
use tonic::Code;

use crate::{Server, eventually, request, script};

fn resident_mib(server: &Server) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
    status
        .split_once("VmRSS:")
        .unwrap()
        .1
        .split_whitespace()
        .next()
        .unwrap()
        .parse::<usize>()
        .unwrap()
        >> 10
}

#[tokio::test]
#[ignore = "needs a release build of krm, in KRM_BIN"]
async fn ten_thousand_mixed_calls() {
    let server = Server::start(&["--script-memory=64"]);
    let (mut calls, mut warm) = (JoinSet::new(), 0);
    for n in 0..10_000 {
        if calls.len() == 64 {
            calls.join_next().await.unwrap().unwrap();
        }
        if n == 2_000 {
            warm = resident_mib(&server);
        }
        let (sent, expected) = match n % 200 {
            0 => (script("while True: pass"), Err(Code::Cancelled)),
            1 => (script("s = 'x'\nwhile True: s += s"), Err(Code::Internal)),
            2..10 => (
                script(&format!("ctx.resource_list['items'][0]['sum'] = {n} + 1")),
                Ok(format!("sum: {}}}]", n + 1)),
            ),
            10..30 => (
                request("set-namespace", "namespace: ''"),
                Err(Code::Internal),
            ),
            _ => (
                request("set-namespace", &format!("namespace: n{n}")),
                Ok(format!("private-name, namespace: n{n}}}")),
            ),
        };
        let patience = Duration::from_millis(if expected == Err(Code::Cancelled) {
            200
        } else {
            100_000
        });
        let answer = tokio::time::timeout(patience, server.send(sent));
        calls.spawn(async move {
            match (
                answer.await.map_or(Err(Code::Cancelled), |answer| {
                    answer.map_err(|status| status.code())
                }),
                expected,
            ) {
                (Ok(text), Ok(part)) => assert!(text.contains(&part), "{part} is not in {text}"),
                (answer, expected) => assert_eq!(answer, expected),
            }
        });
    }
    calls.join_all().await;
    eventually(|| server.children() == 0).await;
    println!(
        "{warm} MiB after 2,000 calls, and {} after 10,000",
        resident_mib(&server)
    );
    assert!(resident_mib(&server) <= warm + 8);
}
