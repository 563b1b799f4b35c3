//! What every way to read a folder guarantees: nothing is passed over in silence.

use std::os::unix::fs::symlink;

use crate::{LABELLERS, Package, mutators, pod};

const LABEL: &str = "{image: set-labels, configMap: {tier: web}}";

#[test]
fn a_link_to_a_folder_of_resources_is_named_unless_it_is_ignored() {
    for command in [
        &LABELLERS[..],
        &["krm render p", "krm source p", "set-labels p a=b"],
    ]
    .concat()
    {
        let package = Package::new(&[
            ("Kptfile", &mutators(LABEL)),
            ("../base/deep/a.yaml", &pod("a")),
            ("../site/mkdocs.yml", "title: no resource\n"),
        ]);
        symlink("../site", package.path("docs")).unwrap();
        symlink(".", package.path("../site/again")).unwrap();
        package.shell(command).exits(0, "");
        symlink("../base", package.path("common")).unwrap();
        package
            .shell(command)
            .exits(1, "p/common is a link to a folder");
        for pattern in ["common", "common/", "deep/*"] {
            package.write(".krmignore", pattern);
            package.shell(command).exits(0, "");
        }
    }
}

#[test]
fn a_kptfile_or_an_ignore_file_that_cannot_be_read_is_an_error() {
    for name in ["Kptfile", "sub/Kptfile", ".krmignore"] {
        for make in ["ln -s gone", "mkfifo"] {
            let package = Package::new(&[("Kptfile", &mutators(LABEL)), ("sub/a.yaml", &pod("a"))]);
            package.shell(&format!("rm -f p/{name}; {make} p/{name}"));
            for command in ["krm render p", "krm render -r ."] {
                package.shell(command).exits(1, &format!("p/{name}"));
            }
        }
    }
}

#[test]
fn a_named_pipe_is_passed_over() {
    for command in [&LABELLERS[..], &["krm render -r .", "set-labels p a=b"]].concat() {
        let package = Package::new(&[("Kptfile", &mutators(LABEL)), ("a.yaml", &pod("a"))]);
        package
            .shell(&format!("mkfifo p/b.yaml .gitignore; {command}"))
            .exits(0, "");
    }
}

#[test]
fn a_package_behind_a_link_is_found_once() {
    let package = Package::new(&[
        ("own/Kptfile", &mutators(LABEL)),
        ("../far/x/Kptfile", &mutators(LABEL)),
    ]);
    for (target, link) in [
        ("../far", "linked"),
        ("own", "alias"),
        (".", "circle"),
        ("gone", "broken"),
    ] {
        symlink(target, package.path(link)).unwrap();
    }
    let run = package.shell("krm render -r p").exits(0, "2 package(s)");
    assert!(
        run.stderr.contains("p/linked/x: ") && run.stderr.contains("p/own: "),
        "{}",
        run.stderr
    );
}

#[test]
fn git_is_asked_about_an_ignored_package() {
    let package = Package::new(&[
        (".gitignore", "build\n"),
        (".git/HEAD", ""),
        ("web/Kptfile", &mutators(LABEL)),
        ("build/tracked/Kptfile", &mutators(LABEL)),
        ("build/untracked/Kptfile", &mutators(LABEL)),
    ]);
    let with_git = |script: &str| {
        package.write("../bin/git", &format!("#!/bin/sh\n{script}\n"));
        package.shell("chmod +x bin/git; PATH=$PWD/bin:$PATH krm render -r p")
    };
    with_git(r"printf 'build/tracked/Kptfile\0web/Kptfile\0'")
        .exits(0, "2 package(s)")
        .exits(0, "p/build/tracked: ");
    with_git("echo broken >&2; exit 1").exits(1, "git cannot tell whether it is tracked: broken");
}

#[test]
fn an_ignore_pattern_with_a_slash_matches_at_any_depth() {
    for command in LABELLERS {
        let package = Package::new(&[
            (".krmignore", "tests/*\n/top/*\n"),
            ("policy/tests/a.yaml", &pod("a")),
            ("policy/top/b.yaml", &pod("b")),
        ]);
        package.shell(command).exits(0, "");
        assert_eq!(package.read("policy/tests/a.yaml"), pod("a"));
        assert!(package.read("policy/top/b.yaml").contains("tier: web"));
    }
}

#[test]
fn a_changed_file_is_written_as_utf_8_and_no_other_is_touched() {
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let labelled = pod("é") + "  labels:\n    tier: web\n";
    for command in LABELLERS {
        let package = Package::new(&[(
            "joined.yaml",
            &format!("\u{feff}{}---\n\u{feff}{}", pod("a"), pod("b")),
        )]);
        std::fs::write(package.path("changed.yaml"), utf16(&pod("é"))).unwrap();
        std::fs::write(package.path("kept.yaml"), utf16(&labelled)).unwrap();
        package.shell(command).exits(0, "");
        assert_eq!(package.read("changed.yaml"), labelled);
        assert_eq!(
            std::fs::read(package.path("kept.yaml")).unwrap(),
            utf16(&labelled)
        );
        assert_eq!(package.read("joined.yaml").matches("tier: web").count(), 2);
        for piped in [
            "krm eval - --image set-labels -o unwrap --",
            "set-labels - -o unwrap",
        ] {
            assert_eq!(
                package
                    .shell(&format!("{piped} tier=web <p/kept.yaml"))
                    .stdout,
                labelled
            );
        }
    }
}

#[test]
fn the_members_of_a_local_list_stay_local_at_any_depth() {
    let local = "{apiVersion: v1, kind: List, metadata: {annotations: {config.kubernetes.io/local-config: 'true'}}, \
                 items: [{apiVersion: v1, kind: Pod, metadata: {name: hidden}}]}";
    let wrap = |inner: &str| format!("{{apiVersion: v1, kind: List, items: [{inner}]}}");
    for list in [local.to_owned(), wrap(local), wrap(&wrap(&wrap(local)))] {
        let package = Package::new(&[("a.yaml", &format!("{list}\n---\n{}", pod("a")))]);
        for input in ["p", "- <p/a.yaml"] {
            let run = package.shell(&format!(
                "krm eval {input} --image list-setters --for-apply"
            ));
            assert_eq!(run.exits(0, "").stdout, pod("a"));
        }
    }
}

#[test]
fn resources_are_not_printed_without_those_of_a_file_that_is_in_no_package() {
    let package = Package::new(&[("a.yaml", &pod("a"))]);
    for output in ["--for-apply", "-o unwrap"] {
        package
            .shell(&format!("krm render p/a.yaml {output}"))
            .exits(1, "p/a.yaml is in no package");
    }
}

#[test]
fn one_function_skips_an_ignored_folder_even_if_it_is_a_package() {
    for command in LABELLERS {
        let package = Package::new(&[
            (".krmignore", "examples/\n"),
            ("a.yaml", &pod("a")),
            ("examples/Kptfile", &mutators("")),
            ("examples/b.yaml", &pod("b")),
        ]);
        package.shell(command).exits(0, "");
        assert_eq!(package.read("examples/b.yaml"), pod("b"));
        assert!(
            !package
                .shell("krm source p")
                .exits(0, "")
                .stdout
                .contains("examples")
        );
    }
}

#[test]
fn an_empty_stdin_is_refused_and_an_empty_list_is_not() {
    let package = Package::new(&[]);
    for command in [
        "krm eval - -i set-labels -- a=b",
        "set-labels - a=b",
        "set-labels -o unwrap a=b",
    ] {
        let run = package
            .shell(&format!("echo | {command}"))
            .exits(1, "stdin is empty");
        assert_eq!(run.stdout, "");
        package
            .shell(&format!(
                "echo '{{kind: ResourceList, items: []}}' | {command}"
            ))
            .exits(0, "");
    }
}
