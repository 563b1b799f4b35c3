//! What every way to write guarantees: all or nothing, no lost edit, and no leak.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::{KRM, LABELLERS, Package, SECRET, mutators, pod};

#[test]
fn a_signal_leaves_all_files_or_none() {
    const FILES: usize = 150;
    for (signal, command, folder) in [
        ("HUP", LABELLERS[0], "p"),
        ("TERM", LABELLERS[1], "p"),
        (
            "HUP",
            "krm eval p --image set-labels -o new/out -- tier=web",
            "new/out",
        ),
    ] {
        let package = Package::new(&[]);
        for number in 0..FILES {
            package.write(&format!("{number}.yaml"), &pod(&format!("p{number}")));
        }
        // The signal is sent as soon as the write shows.
        package.shell(&format!(
            "{command} & until set -- p/.krm-* new/out/*; [ -e $1 ] || [ -e $2 ] || grep -q tier p/0.yaml || \
             ! kill -0 $!; do :; done; kill -{signal} $!; wait"
        ));
        let written = package.path("..").join(folder);
        if !written.exists() {
            assert!(!package.path("../new").exists());
            continue;
        }
        let files = crate::read_all(&written);
        let labelled = files.values().filter(|text| text.contains("tier")).count();
        assert!(
            files.len() == FILES && labelled % FILES == 0,
            "{command}: {labelled} of {}",
            files.len()
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_that_is_ignored_stays_ignored() {
    let package = Package::new(&[("a.yaml", &pod("a"))]);
    package
        .shell("trap '' HUP; krm eval p --exec \"sh -c 'kill -HUP \\$PPID; cat'\"")
        .exits(0, "[PASS]");
}

#[test]
fn a_full_disk_leaves_nothing_behind() {
    let sdk = "--sdk https://example.invalid/krm.git";
    for command in [
        LABELLERS[0],
        LABELLERS[1],
        "krm source p | krm sink a/b",
        &format!("krm new a/my-fn {sdk}"),
    ] {
        let package = Package::new(&[("a.yaml", &pod("a"))]);
        let before = package.files();
        package
            .shell(&format!("trap '' XFSZ; ulimit -f 0; {command}"))
            .exits(1, "cannot write");
        assert_eq!(package.files(), before);
        assert!(!package.path("../a").exists(), "{command}");
    }
}

#[test]
fn a_file_that_is_saved_during_the_run_is_not_overwritten() {
    let helm = "#!/bin/sh\n[ $1 = version ] && exec echo v3.19.0\na=$(dirname $0)/../p/a.yaml\ngrep -q saved $a || echo '# saved' >>$a\n";
    let package = Package::new(&[
        ("a.yaml", &pod("a")),
        (
            "../charts/c/Chart.yaml",
            "{apiVersion: v2, name: c, version: 1.0.0}",
        ),
        ("../bin/helm", &format!("{helm}echo '{}'", pod("made"))),
    ]);
    let run = "render-helm-chart p/a.yaml --in-place chartHome=charts name=c releaseName=r";
    package
        .shell(&format!("chmod +x bin/helm; PATH=$PWD/bin:$PATH {run}"))
        .exits(1, "p/a.yaml changed on disk");
    assert_eq!(package.read("a.yaml"), pod("a") + "# saved\n");
}

#[test]
fn a_file_that_its_user_may_not_write_stops_the_run() {
    const NOBODY: u32 = 65534;
    let local = pod("b") + "  annotations: {config.kubernetes.io/local-config: 'true'}\n";
    for (image, data, text) in [
        ("set-labels", "a=b", pod("b")),
        ("remove-local-config-resources", "a=b", local),
    ] {
        let package = Package::new(&[("a.yaml", &pod("a")), ("b.yaml", &text)]);
        let (before, top) = (package.files(), package.0.path());
        // Another user may be unable to reach the build folder.
        std::fs::hard_link(KRM, top.join("krm"))
            .or_else(|_| std::fs::copy(KRM, top.join("krm")).map(drop))
            .unwrap();
        package.shell("chmod 777 . p; chmod 666 p/a.yaml; chmod 444 p/b.yaml");
        let mut command = Command::new("sh");
        if top.metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        let output = command
            .args(["-c", &format!("./krm eval p --image {image} -- {data}")])
            .current_dir(top)
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            said.contains("cannot write p/b.yaml: Permission denied"),
            "{said}"
        );
        assert_eq!((output.status.code(), package.files()), (Some(1), before));
    }
}

#[test]
fn a_name_that_is_too_long_for_a_file_is_shortened() {
    let package = Package::new(&[("a.yaml", &pod("a"))]);
    for end in ["1", "2", "2"] {
        package.write("../new.yaml", &pod(&("x".repeat(250) + end)));
        package
            .shell("upsert-resource p --in-place --fn-config new.yaml")
            .exits(0, "");
    }
    let files = package.files();
    assert_eq!(files.len(), 3);
    assert!(files.keys().all(|name| name.ends_with(".yaml")));
}

#[test]
fn one_path_cannot_be_a_file_and_a_folder() {
    let add = |path| {
        format!(
            "items.append({{'apiVersion': 'v1', 'kind': 'A', 'metadata': {{'name': 'a', \
                              'annotations': {{'config.kubernetes.io/path': '{path}'}}}}}})\n"
        )
    };
    let step = crate::script(&(add("b.yaml") + &add("b.yaml/c.yaml")));
    let package = Package::new(&[("Kptfile", &mutators(&step))]);
    package.refuses("", "nothing was written");
    assert!(!package.path("b.yaml").exists());
}

#[test]
fn a_new_file_with_a_secret_is_private() {
    for (command, file) in [
        (
            "krm eval p --image upsert-resource --fn-config s.yaml",
            "p/secret_s.yaml",
        ),
        (
            "upsert-resource p --in-place --fn-config s.yaml",
            "p/secret_s.yaml",
        ),
        ("krm sink out <s.yaml", "out/secret_s.yaml"),
        ("krm eval s.yaml --image list-setters -o out", "out/s.yaml"),
    ] {
        let package = Package::new(&[("a.yaml", &pod("a")), ("../s.yaml", SECRET)]);
        package.shell(&format!("umask 022; {command}")).exits(0, "");
        let mode = package
            .path("..")
            .join(file)
            .metadata()
            .unwrap()
            .permissions()
            .mode();
        assert_eq!(mode & 0o777, 0o600, "{command}");
    }
}

#[test]
fn no_diff_and_no_program_of_a_function_shows_a_secret() {
    let marked = pod("a") + "data:\n  dsn: x # kpt-set: ${dsn}\n";
    let package = Package::new(&[("s.yaml", SECRET), ("../marked.yaml", &marked)]);
    package.write("../config.yaml", &SECRET.replace("stringData", "data"));
    let value = "ctx.resource_list['items'][0]['stringData']['dsn']";
    for command in [
        "krm eval p --image create-setters --diff -- port=5432".to_owned(),
        "krm eval marked.yaml --image apply-setters --fn-config config.yaml --diff".to_owned(),
        format!("starlark p -o unwrap \"source=int({value})\""),
        format!("starlark p --in-place \"source=print({value})\""),
        format!("starlark p \"source=fail({value})\" | sed -n '/^results/,$p'"),
    ] {
        let run = package.shell(&command);
        let said = run.stdout + &run.stderr;
        assert!(
            said.contains("<redacted") && !said.contains("Otter5"),
            "{command}: {said}"
        );
    }
}

#[test]
fn a_header_outlives_the_first_resource() {
    let local = pod("a") + "  annotations: {config.kubernetes.io/local-config: 'true'}\n";
    let second = pod("b") + "data:\n  text: |\n    # Copyright Tides\n    # All of us\n";
    for (above, kept) in [
        ("# Copyright Tides\n\n", "# Copyright Tides\n\n"),
        ("# Copyright Tides\n", "# Copyright Tides\n"),
        ("---\n# All of us\n\n", "# All of us\n\n"),
        ("# All of us\n\n# About a\n", "# All of us\n\n"),
        ("# About a\n", ""),
    ] {
        let package = Package::new(&[("a.yaml", &format!("{above}{local}---\n{second}"))]);
        package
            .shell("remove-local-config-resources p --in-place")
            .exits(0, "");
        assert_eq!(
            package.read("a.yaml").replace("---\n", ""),
            format!("{kept}{second}")
        );
    }
}

#[test]
fn in_place_refuses_what_eval_refuses() {
    for (source, said) in [
        (
            "ctx.resource_list['items'][0].pop('kind')",
            "must have `kind`",
        ),
        ("ctx.resource_list['items'].clear()", "removed all"),
    ] {
        let package = Package::new(&[("a.yaml", &pod("a"))]);
        package
            .shell(&format!("starlark p --in-place \"source={source}\""))
            .exits(1, said);
        assert_eq!(package.read("a.yaml"), pod("a"));
    }
}

#[test]
fn a_stale_check_runs_a_program_once() {
    let steps = "{exec: \"sh -c 'echo run >>log; cat'\"}, {image: set-labels, configMap: {a: b}}";
    let package = Package::new(&[("Kptfile", &mutators(steps)), ("a.yaml", &pod("a"))]);
    package
        .render("--check --allow-exec")
        .exits(3, "Would change");
    assert_eq!(package.read("../log"), "run\n");
}
