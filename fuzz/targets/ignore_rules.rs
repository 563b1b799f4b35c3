//! The input is a .krmignore. Its line ends play no part, and a later rule wins over all of it.
#![no_main]

use krm_package::snapshot::{Snapshot, yaml_files};

const FILES: [&str; 5] = [
    "a.yaml",
    "a/b.yaml",
    "a/b/c.yml",
    "b/a/é.yaml",
    "[a] b.yaml",
];

libfuzzer_sys::fuzz_target!(|rules: &str| {
    // That makes it a binary file.
    if rules.contains('\0') {
        return;
    }
    let read = read_under(rules);
    assert_eq!(read, read_under(&rules.replace('\n', "\r\n")));
    assert_eq!(read, read_under(&format!("{rules}\n# *")));
    assert_eq!(read_under(&format!("{rules}\n!*")).len(), FILES.len());

    let without_yml = read.iter().filter(|path| !path.ends_with(".yml"));
    let without_yml: Vec<String> = without_yml.cloned().collect();
    assert_eq!(read_under(&format!("{rules}\n*.yml")), without_yml);
});

fn read_under(rules: &str) -> Vec<String> {
    let mut files = Snapshot::from(FILES.map(|path| (path.to_owned(), String::new().into())));
    files.insert(".krmignore".to_owned(), rules.to_owned().into());
    yaml_files(&files).into_iter().map(str::to_owned).collect()
}
