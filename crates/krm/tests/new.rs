//! `krm new`, short of building what it makes. tests/sdk builds and runs that.

use std::fs;
use std::path::Path;
use std::process::Command;

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Runs `krm new` in a folder, and gives its stderr if it fails.
fn new(folder: &Path, arguments: &[&str]) -> Result<(), String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_krm"));
    let output = command
        .env_clear()
        .current_dir(folder)
        .arg("new")
        .args(arguments)
        .output()
        .unwrap();
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8(output.stderr).unwrap())
    }
}

#[test]
fn the_sdk_is_a_checkout_or_a_url() {
    let folder = tempfile::tempdir().unwrap();
    for (name, sdk, expected) in [
        ("a", CHECKOUT, r#"krm-sdk", features"#),
        (
            "b",
            "https://example.org/k.git",
            r#"{ git = "https://example.org/k.git","#,
        ),
        (
            "deep/c",
            "git@example.org:k.git",
            r#"{ git = "ssh://git@example.org/k.git","#,
        ),
    ] {
        new(folder.path(), &[name, "--sdk", sdk]).unwrap();
        let manifest = fs::read_to_string(folder.path().join(name).join("Cargo.toml")).unwrap();
        assert!(manifest.contains(expected), "{manifest}");
    }
}

#[test]
fn a_refusal_says_why_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("mine")).unwrap();
    for (arguments, expected) in [
        (&["mine", "--sdk", CHECKOUT][..], "already exists"),
        (&["Not_Good", "--sdk", CHECKOUT], "cannot name a function"),
        (&["a--b", "--sdk", CHECKOUT], "cannot name a function"),
        (&["match", "--sdk", CHECKOUT], "another meaning"),
        (
            &["set-labels", "--krm", "--sdk", CHECKOUT],
            "built into krm already",
        ),
        (&["fine", "--sdk", "mine"], "the SDK is not in"),
        (&["fine"], "give --sdk"),
    ] {
        let error = new(folder.path(), arguments).unwrap_err();
        assert!(error.contains(expected), "{arguments:?}: {error}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(fs::read_dir(folder.path().join("mine")).unwrap().count(), 0);
}
