//! The limits of what is read.

use crate::{Package, mutators, pod};

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let package = Package::new(&[("Kptfile", &mutators(""))]);
    // Sparse, so it takes no room.
    std::fs::File::create(package.path("large.yaml"))
        .unwrap()
        .set_len((64 << 20) + 1)
        .unwrap();
    for command in [
        "krm render p",
        "krm render p --function-config p/large.yaml",
        "krm eval - -i set-labels --fn-config p/large.yaml",
    ] {
        package.shell(command).exits(
            1,
            "cannot read p/large.yaml: it is larger than the limit of 64 MiB",
        );
    }
}

#[test]
fn only_the_start_of_a_long_stderr_is_kept() {
    let package = Package::new(&[
        ("a.yaml", &pod("a")),
        ("step", "head -c 3000000 /dev/zero | tr '\\0' @ >&2; exit 1"),
    ]);
    let run = package
        .shell("krm eval p --exec 'sh p/step'")
        .exits(1, "Exit code: 1");
    assert_eq!(run.stderr.matches('@').count(), 1 << 20);
}

#[test]
fn the_limit_counts_all_files_and_a_variable_sets_it() {
    let large = |name| format!("{}# {}\n", pod(name), "x".repeat(600_000));
    let package = Package::new(&[
        ("Kptfile", &mutators("")),
        ("a.yaml", &large("a")),
        ("b.yaml", &large("b")),
    ]);
    let with_limit = |limit| package.shell(&format!("KRM_MAX_INPUT_MIB={limit} krm render p"));
    with_limit("1").exits(
        1,
        "larger than the limit of 1 MiB; KRM_MAX_INPUT_MIB sets the limit",
    );
    with_limit("2").exits(0, "");
    with_limit("2G").exits(1, "KRM_MAX_INPUT_MIB must be a whole number of MiB");
}
