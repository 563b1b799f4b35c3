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
