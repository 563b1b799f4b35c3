use std::os::unix::fs::{PermissionsExt, symlink};

use crate::Folder;

const ROUGH: &str = "locals {\na={b:1}\n    long=2 # why\n}";
const TIDY: &str = "locals {\n  a    = { b = 1 }\n  long = 2 # why\n}";

#[test]
fn folders_give_their_hcl_files_and_a_named_file_may_be_any() {
    let folder = Folder::new(&[("a.hcl", ROUGH), ("sub/b.hcl", ROUGH), ("c.txt", ROUGH)]);
    let state = || ["a.hcl", "sub/b.hcl", "c.txt"].map(|name| folder.read(name) == TIDY);
    symlink("..", folder.path("sub/circle")).unwrap();
    folder.fails(
        "fmt --check",
        "./a.hcl\n./sub/b.hcl\nError: 2 unformatted files found\n",
    );
    assert_eq!(state(), [false; 3]);
    assert_eq!(folder.passes("fmt -r=false").stderr, "");
    assert_eq!(state(), [true, false, false]);
    folder.passes("fmt . c.txt");
    assert_eq!(state(), [true; 3]);
    folder.passes("fmt -c");
}

#[test]
fn stdin_is_filtered() {
    let folder = Folder::new(&[("a.hcl", ROUGH)]);
    assert_eq!(folder.passes("fmt - <a.hcl").stdout, TIDY);
    folder.fails("fmt --check - <a.hcl", "1 unformatted files found");
    folder.write("tidy.hcl", TIDY);
    assert_eq!(folder.passes("fmt - <tidy.hcl").stdout, TIDY);
    assert_eq!(folder.passes("fmt --check - <tidy.hcl").stdout, "");
    assert!(
        folder
            .passes("fmt --normalize-literals=false - <a.hcl")
            .stdout
            .contains("{ b : 1 }")
    );
    folder.fails("fmt - a.hcl", "cannot mix stdin with other files");
}

#[test]
fn links_modes_line_ends_and_a_bom_stay() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let folder = Folder::new(&[("real é/a.txt", &windows(ROUGH))]);
    std::fs::set_permissions(
        folder.path("real é/a.txt"),
        PermissionsExt::from_mode(0o640),
    )
    .unwrap();
    symlink("real é/a.txt", folder.path("link.hcl")).unwrap();
    folder.passes("fmt");
    assert_eq!(folder.read("real é/a.txt"), windows(TIDY));
    assert!(folder.path("link.hcl").is_symlink());
    assert_eq!(
        folder
            .path("link.hcl")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    assert_eq!(folder.path("real é").read_dir().unwrap().count(), 1);
}

#[test]
fn a_file_that_cannot_be_parsed_or_read_fails_and_stops_all() {
    let folder = Folder::new(&[("a.hcl", "a={"), ("b.hcl", ROUGH), ("c.hcl", "}")]);
    for command in ["fmt", "fmt --check"] {
        folder.fails(command, "ERROR: ./a.hcl:1,4");
        folder.fails(command, "ERROR: ./c.hcl:1,1");
        folder.fails(&format!("{command} - <a.hcl"), "ERROR: stdin:1,4");
    }
    assert_eq!([folder.read("a.hcl"), folder.read("b.hcl")], ["a={", ROUGH]);
    folder.write("c.hcl", TIDY);
    folder.write("a.hcl", ROUGH);
    folder.write("b.hcl", b"\xff\xfea\0");
    folder.fails("fmt", "b.hcl: the text is UTF-16");
    assert_eq!(folder.read("a.hcl"), ROUGH);
}
