//! The SDK's command line, through a real binary.

use std::io::Write;
use std::process::Stdio;

use assert_cmd::Command;

const BINARY: &str = env!("CARGO_BIN_EXE_set-labels");
const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web # the front\n";

struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

fn run_with(files: &[(&str, &str)], arguments: &[&str], stdin: &str, tag: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    files
        .iter()
        .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mut command = Command::new(BINARY);
    let output = command
        .current_dir(&folder)
        .env("KRM_FN_AS_TAG", tag)
        .args(arguments)
        .write_stdin(stdin)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        code: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

fn run(files: &[(&str, &str)], arguments: &[&str], stdin: &str) -> Run {
    run_with(files, arguments, stdin, "")
}

#[test]
fn a_list_on_stdin_changes_only_where_asked() {
    let input = include_str!("../../../examples/resource-list.yaml");
    let expected = input
        .replace("{app: web}", "{app: web, tier: front}")
        .replacen(
            "    name: web\n",
            "    name: web\n    labels:\n      tier: front\n",
            1,
        )
        + "results:\n- message: set 3 labels in total\n  severity: info\n";
    let run = run(&[], &[], input);
    assert_eq!(
        (run.code, run.stdout, run.stderr.as_str()),
        (Some(0), expected, "")
    );
}

#[test]
fn files_take_their_config_from_arguments_or_a_file() {
    let config = "apiVersion: fn.kpt.dev/v1alpha1\nkind: SetLabels\nlabels: {tier: a=b}\n";
    let files = [("my pod é.yaml", POD), ("config.yaml", config)];
    for arguments in [
        &["my pod é.yaml", "tier=a=b"][..],
        &["--fn-config", "config.yaml", "-"],
    ] {
        let run = run(&files, arguments, POD);
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        assert!(
            run.stdout
                .contains("    name: web # the front\n    labels:\n      tier: a=b\nfunc"),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn an_error_names_the_file_and_line_on_stderr_and_the_list_is_still_written() {
    let run = run(
        &[("pod.yaml", &format!("{POD}  labels: none\n"))],
        &["pod.yaml", "a=b"],
        "",
    );
    let message = "cannot set labels: expected a map, found a string";
    assert_eq!(
        run.stderr,
        format!("error: pod.yaml:5:11: v1/Pod/web metadata.labels: {message}\n")
    );
    assert_eq!(run.code, Some(1));
    assert!(run.stdout.contains("labels: none") && run.stdout.contains("severity: error"));
}

#[test]
fn unreadable_input_writes_nothing() {
    let cases = [
        (&[][..], "", "the input is empty"),
        (&[], POD, "for plain resources, run `set-labels -`"),
        (&[], "kind: ResourceList\nitems: [1]", "items[0]"),
        (&["absent.yaml"], "", "file not found: absent.yaml"),
        (&["-", "--fn-config", "."], "", "is a directory"),
        (&["--fn-config", "c.yaml", "a=b"], "", "not both"),
    ];
    for (arguments, stdin, cause) in cases {
        let run = run(&[], arguments, stdin);
        assert_eq!((run.code, run.stdout.as_str()), (Some(1), ""));
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn the_tag_comes_from_the_flag_or_else_the_environment() {
    let local = "kind: Pod\nmetadata: {annotations: {config.kubernetes.io/local-config: 'true'}}";
    let is_labelled = |arguments: &[&str], tag| {
        run_with(&[], arguments, local, tag)
            .stdout
            .contains("labels: {")
    };
    assert!(is_labelled(&["-", "a=b"], "v0.1.5"));
    assert!(!is_labelled(&["-", "a=b", "--as-tag", "v0.2"], "v0.1.5"));
    let refused = run(&[], &["--as-tag", "v0.10"], "");
    assert!(
        refused.code == Some(1) && refused.stderr.contains("it knows: v0.1, v0.2"),
        "{}",
        refused.stderr
    );
}

#[test]
fn it_describes_itself() {
    assert!(
        run(&[], &["--help"], "")
            .stdout
            .starts_with("Sets labels on resources")
    );
    assert_eq!(
        run(&[], &["--version"], "").stdout,
        format!("set-labels {}\n", env!("CARGO_PKG_VERSION"))
    );
    let doc = krm_sdk::yaml::Node::parse(run(&[], &["--doc"], "").stdout).unwrap();
    let keys: Vec<_> = doc
        .view()
        .pairs()
        .filter_map(|(key, _)| key.text())
        .collect();
    assert_eq!(
        keys.join(" "),
        "short long examples image description tags sourceURL examplePackageURLs license hidden"
    );
    assert_eq!(run(&[], &["--as-tga"], "").code, Some(2));
}

#[test]
fn a_closed_pipe_fails_quietly() {
    let mut command = std::process::Command::new(BINARY);
    command
        .args(["-", "a=b"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    // Enough to fill the pipe, should a child of another test hold it open for a moment.
    child
        .stdin
        .take()
        .unwrap()
        .write_all(format!("{POD}---\n").repeat(2000).as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), vec![]));
}

#[test]
fn a_list_from_kubectl_is_unwrapped_and_a_null_document_skipped() {
    let run = run(
        &[],
        &["-", "a=b"],
        "kind: List\nitems:\n- {kind: Pod}\n---\nnull\n",
    );
    assert!(
        run.stdout
            .contains("items:\n- {kind: Pod, metadata: {labels: {a: b}}}\nfunc"),
        "{}",
        run.stdout
    );
}
