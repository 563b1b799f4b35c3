//! The rules for file names on each system, which can be tested on any.

use krm_package::FileNames;

#[test]
fn windows_refuses_a_name_that_it_would_take_for_something_else() {
    for (path, said) in [
        ("clusterrole_system:view.yaml", "cannot contain ':'"),
        (r"..\outside.yaml", r"cannot contain '\\'"),
        (".git./config.yaml", "end with a dot"),
        ("GIT~1/config.yaml", "another name of .git"),
        ("aux/pod_web.yaml", "`aux` is the name of a device"),
        ("shop/COM1.yaml", "`com1` is the name of a device"),
    ] {
        let error = FileNames::Windows.check(path).unwrap_err().to_string();
        assert!(error.contains(said), "{error}");
        assert!(FileNames::MacOs.check(path).is_ok() && FileNames::Linux.check(path).is_ok());
    }
    for path in ["./shop/../console.yaml", "com10.yaml", ".hidden/é b.yaml"] {
        assert!(FileNames::Windows.check(path).is_ok(), "{path}");
    }
}

#[test]
fn a_new_path_must_differ_in_more_than_case_except_on_linux() {
    for system in [FileNames::MacOs, FileNames::Windows] {
        let error = system.check_distinct(["App.yaml"], ["app.yaml"]);
        let error = error.unwrap_err().to_string();
        assert!(error.contains("same file as App.yaml"), "{error}");
        assert!(system.check_distinct(["x"], ["a/É", "A/é"]).is_err());
        // Both were read, so this volume tells them apart.
        assert!(system.check_distinct(["a", "A"], ["b"]).is_ok());
    }
    assert!(FileNames::Linux.check_distinct(["A"], ["a"]).is_ok());
}
