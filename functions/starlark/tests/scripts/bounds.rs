//! Each runs the binary, since a script that passes a limit may leave its thread behind.

use std::time::{Duration, Instant};

use krm_sdk::Context;

pub(crate) fn failure(source: &(impl AsRef<[u8]> + ?Sized)) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("s.star"), source).unwrap();
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_starlark"));
    let output = command
        .current_dir(&folder)
        .args(["--script", "s.star", "-"])
        .write_stdin("kind: Kiln")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn endless_recursion() {
    let stderr = failure("def f():\n  sorted([1, 2], key=lambda x: f())\nf()");
    assert!(
        stderr.contains("is a recursion endless?") && stderr.lines().count() < 60,
        "{stderr}"
    );
}

#[test]
fn runaway_memory() {
    assert!(failure("s = 'abcdefgh' * 1000\ns *= 2000000000").contains("memory limit"));
    assert!(failure("list(range(2000000000))").contains("memory limit"));
    if cfg!(target_os = "linux") {
        assert!(failure("s = ['x']\nwhile True:\n  s += s").contains("memory limit"));
    }
}

#[test]
fn deep_nesting() {
    assert!(failure(&"(".repeat(20_000)).contains("nested more than 1000"));
    let nest = "x = []\nfor i in range(100000):\n  x = [x]\n";
    assert!(failure(&format!("{nest}str(x)")).contains("too large to print"));
    assert!(
        failure(&format!("{nest}ctx.resource_list['items'][0]['x'] = x"))
            .contains("more than 255 levels")
    );
}

#[test]
fn an_endless_loop_ends_at_the_callers_deadline() {
    let context = Context::new().with_deadline(Instant::now() + Duration::from_millis(200));
    let input = "kind: ResourceList\nfunctionConfig: {apiVersion: v1, kind: ConfigMap, data: {source: 'while True: pass'}}";
    assert_eq!(
        krm_sdk::run(&krm_starlark::FUNCTION, &context, input).errors,
        ["error: the function ran past its deadline"]
    );
}

#[test]
fn the_deepest_expressions_fit_the_stack() {
    let brackets = |depth: usize| {
        format!(
            "x = {}{}\nfail('ran')",
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    assert!(failure(&brackets(1000)).contains("fail: ran"));
    assert!(failure(&brackets(1001)).contains("nested more than 1000"));
    for (start, link, end, parts) in [
        ("", "-", "1", 1),
        ("1", "+1", "", 2),
        ("'a'", ".upper()", "", 4),
    ] {
        let chain = |length: usize| {
            failure(&format!(
                "x = {start}{}{end}\nfail('ran')",
                link.repeat(length / parts)
            ))
        };
        assert!(chain(9_990).contains("fail: ran"));
        assert!(chain(10_004).contains("more than 10000 parts"));
    }
    assert!(failure(&format!("x = [{}]\nfail('ran')", "1, ".repeat(20_000))).contains("fail: ran"));
}

#[test]
fn encoded_values_and_output_are_limited() {
    let nest = "load('encoding/json.star', 'json')\nload('encoding/yaml.star', 'yaml')\nx = []\nfor i in range(1001): x = [x]\n";
    for (source, said) in [
        ("json.encode(x)", "over 1000 deep"),
        ("yaml.dumps(x)", "more than 255 levels"),
        ("json.decode('[' * 128 + ']' * 128)", "recursion limit"),
        ("str(['a' * (1 << 20)] * 257)", "over 256 MiB"),
        (
            "ctx.resource_list['items'][0]['x'] = [[0] * 2000] * 2001",
            "over 4000000 new values",
        ),
    ] {
        let stderr = failure(&format!("{nest}{source}"));
        assert!(stderr.contains(said), "{stderr}");
    }
}
