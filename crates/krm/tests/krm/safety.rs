use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use krm_core::KubeObject;

use crate::{KRM, Package, mutators, pod, script};

fn moving_to(path: &str) -> Package {
    let step = script(&format!(
        "items[-1]['metadata']['annotations']['config.kubernetes.io/path'] = '{path}'"
    ));
    Package::new(&[
        ("Kptfile", &mutators(&step)),
        ("z.yaml", &pod("z")),
        ("../outside/kept.yaml", &pod("kept")),
    ])
}

#[test]
fn no_function_writes_outside_the_package_or_over_other_files() {
    let cases = [
        (
            "a/../../x.yaml",
            "must not modify resources outside of package",
        ),
        ("link/x.yaml", "a link leads outside the package"),
        (
            "README.md",
            "it exists, but is ignored or is no resource file",
        ),
        (".git/hooks/x", "inside .git"),
        ("folder", "it is a folder"),
    ];
    for (path, said) in cases {
        let package = moving_to(path);
        ["README.md", "folder/a"]
            .iter()
            .for_each(|name| package.write(name, "mine"));
        symlink("../outside", package.path("link")).unwrap();
        package.write(".krmignore", "link");
        package.refuses("", said);
        assert_eq!(
            std::fs::read_dir(package.path("../outside"))
                .unwrap()
                .count(),
            1
        );
    }
}

#[test]
fn a_link_to_a_file_is_written_through_only_inside_the_package() {
    let package = Package::new(&[
        (
            "Kptfile",
            &mutators("{image: set-labels, configMap: {a: b}}"),
        ),
        ("real.txt", &pod("a")),
    ]);
    symlink("real.txt", package.path("a.yaml")).unwrap();
    package.render("").exits(0, "");
    assert!(package.path("a.yaml").is_symlink() && package.read("real.txt").contains("a: b"));
    package.write("../outside.yaml", &pod("b"));
    symlink("../outside.yaml", package.path("b.yaml")).unwrap();
    package.refuses(
        "",
        "cannot write p/b.yaml: a link leads outside the package",
    );
}

#[test]
fn a_file_that_changes_during_the_render_stops_all_writing() {
    let steps = "{image: set-labels, configMap: {a: b}}, {exec: \"sh -c 'echo >>p/b.yaml; cat'\"}";
    let package = Package::new(&[
        ("Kptfile", &mutators(steps)),
        ("a.yaml", &pod("a")),
        ("b.yaml", &pod("b")),
    ]);
    package.render("--allow-exec").exits(
        1,
        "p/b.yaml changed on disk during the render (nothing was written)",
    );
    assert_eq!(
        (package.files().len(), package.read("a.yaml")),
        (3, pod("a"))
    );
}

#[test]
fn a_write_that_fails_changes_nothing() {
    let package = moving_to("new/z.yaml");
    package.write(
        "z.yaml",
        &format!("{}data: {}\n", pod("z"), "x".repeat(10_000)),
    );
    let before = package.files();
    // The limit on a file's size stands in for a full disk.
    package
        .shell("trap '' XFSZ; ulimit -f 4; krm render p")
        .exits(1, "nothing was written");
    assert_eq!(
        (package.files(), package.path("new").exists()),
        (before, false)
    );
}

const COUNT: usize = 400;

/// A package whose one step moves each resource to the next file.
fn rotating() -> Package {
    let rotate = format!(
        "for item in items[:-1]:\n  notes = item['metadata']['annotations']\n  \
         notes['config.kubernetes.io/path'] = '%d.yaml' % ((int(notes['config.kubernetes.io/path'][:-5]) + 1) % {COUNT})"
    );
    let package = Package::new(&[("Kptfile", &mutators(&script(&rotate)))]);
    (0..COUNT).for_each(|n| package.write(&format!("{n}.yaml"), &pod(&format!("p{n}"))));
    package
}

#[test]
fn ctrl_c_or_sigterm_while_writing_finishes_or_undoes_it() {
    let (untouched, finished) = (rotating().files(), rotating());
    finished.render("").exits(0, "");
    // A job in the background inherits an order to ignore Ctrl-C, which krm obeys.
    let hears_ctrl_c = finished.shell("kill -INT $$").code.is_none();
    for signal in ["TERM"].into_iter().chain(hears_ctrl_c.then_some("INT")) {
        let was_in_time = (0..50).any(|_| {
            let package = rotating();
            let mut render = Command::new(KRM)
                .arg("render")
                .arg(package.path(""))
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            let is_staging = || package.path("").read_dir().unwrap().count() > COUNT + 1;
            // The shell is ready before the moment comes, and sends the signal when its stdin ends.
            let kill = format!("read _; kill -{signal} {}", render.id());
            let mut killer = Command::new("sh")
                .args(["-c", &kill])
                .stdin(Stdio::piped())
                .spawn()
                .unwrap();
            while !is_staging() && package.read("0.yaml") == pod("p0") {}
            killer.wait().unwrap();
            let status = render.wait().unwrap();
            let files = package.files();
            assert!(
                files == untouched || files == finished.files(),
                "{:?}",
                files.keys()
            );
            status.code().is_none()
        });
        assert!(was_in_time, "no signal came while the files were written");
    }
}

#[test]
fn a_kill_while_files_trade_resources_loses_none() {
    let (mut part_way, mut attempts) = (0, 0..50);
    while part_way < 3 {
        assert!(attempts.next().is_some(), "no kill came part-way");
        let package = rotating();
        let mut render = Command::new(KRM)
            .arg("render")
            .arg(package.path(""))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        // The kills alternate between the first replacement of a file and its last.
        let is_due = |text: String| {
            if part_way % 2 == 0 {
                text != pod("p0")
            } else {
                !text.contains("p0\n")
            }
        };
        while !is_due(package.read("0.yaml")) && render.try_wait().unwrap().is_none() {}
        render.kill().unwrap();
        render.wait().unwrap();

        let files = package.files();
        part_way += usize::from(files.keys().any(|name| name.ends_with(".tmp")));
        let texts = files
            .iter()
            .filter(|(name, _)| name.ends_with(".yaml"))
            .map(|(_, text)| text.as_str());
        let names = texts
            .flat_map(|text| KubeObject::parse_all(text).unwrap())
            .map(|pod| pod.name().to_owned());
        assert_eq!(
            names.collect::<std::collections::BTreeSet<_>>(),
            (0..COUNT).map(|n| format!("p{n}")).collect()
        );
    }
}

#[test]
fn among_many_files_the_first_fault_is_reported_and_each_gets_its_own_text() {
    let package = Package::new(&[(
        "Kptfile",
        &mutators("{image: set-labels, configMap: {a: b}}"),
    )]);
    let write = |n: usize, text: &str| package.write(&format!("{n}.yaml"), text);
    (100..200).for_each(|n| {
        write(
            n,
            &if n < 150 {
                pod(&format!("p{n}"))
            } else {
                "a: [".to_owned()
            },
        )
    });
    package.refuses("", "p/150.yaml");
    (150..200).for_each(|n| write(n, &pod(&format!("p{n}"))));
    package.render("").exits(0, "");
    for n in 100..200 {
        let pod = &KubeObject::parse_all(package.read(&format!("{n}.yaml"))).unwrap()[0];
        assert_eq!((pod.name(), pod.label("a")), (&*format!("p{n}"), Some("b")));
    }
}
