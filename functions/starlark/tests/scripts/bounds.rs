//! Each runs the binary, since a script that passes a limit may leave its thread behind.

use std::time::{Duration, Instant};

use krm_sdk::Context;

fn failure(source: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("s.star"), source).unwrap();
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_starlark"));
    let output =
        command.current_dir(&folder).args(["--script", "s.star", "-"]).write_stdin("kind: Kiln").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn endless_recursion() {
    let stderr = failure("def f():\n  sorted([1, 2], key=lambda x: f())\nf()");
    assert!(stderr.contains("is a recursion endless?") && stderr.lines().count() < 60, "{stderr}");
}

#[test]
fn runaway_memory() {
    assert!(failure("s = 'abcdefgh' * 1000\ns *= 2000000000").contains("memory limit"));
    if cfg!(target_os = "linux") {
        assert!(failure("s = ['x']\nwhile True:\n  s += s").contains("memory limit"));
    }
}

#[test]
fn deep_nesting() {
    assert!(failure(&"(".repeat(20_000)).contains("nested more than 1000"));
    let nest = "x = []\nfor i in range(100000):\n  x = [x]\n";
    assert!(failure(&format!("{nest}str(x)")).contains("too large to print"));
    assert!(failure(&format!("{nest}ctx.resource_list['items'][0]['x'] = x")).contains("more than 255 levels"));
}

#[test]
fn an_endless_loop_ends_at_the_callers_deadline() {
    let context = Context::new().with_deadline(Instant::now() + Duration::from_millis(200));
    let input =
        "kind: ResourceList\nfunctionConfig: {apiVersion: v1, kind: ConfigMap, data: {source: 'while True: pass'}}";
    assert_eq!(
        krm_sdk::run(&krm_starlark::function(), &context, input).errors,
        ["error: the function ran past its deadline"]
    );
}
