use crate::Folder;

#[test]
fn a_package_is_the_folders_files_and_then_the_libraries() {
    let folder = Folder::new(&[
        ("m/b.hcl", "# b"),
        ("m/a.hcl", "# a\n"),
        ("m/folder.hcl/c.hcl", "# nested\n"),
        (
            "m/composition.yaml",
            "xrd: {kind: XShop}\nlibraryFiles: [./../lib/x/../z.hcl, a.hcl, ../m/b.hcl, ../lib/z.hcl]\n",
        ),
        ("lib/z.hcl", "# z\n"),
    ]);
    std::os::unix::fs::symlink("nowhere", folder.path("m/.#a.hcl")).unwrap();
    assert_eq!(
        folder.passes("package m").stdout,
        "-- a.hcl --\n# a\n-- b.hcl --\n# b\n-- ../lib/z.hcl --\n# z\n"
    );
    let analysis = folder.passes("analyze m");
    assert_eq!(analysis.stdout + &analysis.stderr, "");
}

#[test]
fn a_module_that_cannot_be_loaded_says_why() {
    let folder = Folder::new(&[("a.hcl", ""), ("lib/notes.txt", "")]);
    folder.fails("analyze a.hcl", "a.hcl is a file");
    folder.fails("analyze lib", "lib has no .hcl file");
    folder.fails("analyze absent", "cannot read absent");
    for (manifest, said) in [
        ("libraryFiles: [/a.hcl]", "is absolute"),
        ("libraryFiles: [lib]", "is a directory"),
        (
            "libraryFiles: [b.hcl]",
            "library file b.hcl of ./composition.yaml does not exist",
        ),
        ("libraryFiles: {a: b}", "libraryFiles"),
        ("a: [", "composition.yaml:1"),
    ] {
        folder.write("composition.yaml", manifest);
        folder.fails("package", said);
    }
}

#[test]
fn a_finding_shows_its_line_and_the_nearest_name() {
    let folder = Folder::new(&[(
        "a.hcl",
        "locals { region = 1 }\nresource a {\n  body = { a = regoin }\n}\n",
    )]);
    let expected = "\t ERROR: a.hcl:3,16-22: invalid local variable reference; regoin
\t   3 |   body = { a = regoin }
\t     |                ^^^^^^
\t   Did you mean \"region\"?
Error: analysis failed
";
    folder.fails("analyze", expected);
    folder.fails("package", expected);
    assert!(
        folder
            .passes("package --skip-analysis")
            .stdout
            .contains("regoin")
    );
}

#[test]
fn a_line_that_reads_as_a_marker_is_not_packaged() {
    let folder = Folder::new(&[("a.hcl", "locals {\n  sql = <<E\n-- users --\nE\n}\n")]);
    folder.passes("analyze");
    folder.fails("package", "a.hcl:3: this line would start a new file");
}

#[test]
fn a_named_pipe_keeps_no_command_waiting() {
    let folder = Folder::new(&[("d/a.hcl", "locals {\n  a = 1\n}\n")]);
    let make_pipe = |name| {
        let made = std::process::Command::new("mkfifo")
            .arg(folder.path(name))
            .status();
        assert!(made.unwrap().success());
    };
    make_pipe("d/f.hcl");
    for command in ["fmt d", "package d"] {
        let run = folder.run(command);
        assert_eq!(run.code, Some(0), "{}", run.stderr);
    }
    make_pipe("d/composition.yaml");
    assert!(
        folder
            .run("package d")
            .stderr
            .contains("is not a regular file")
    );
}
