//! The tutorial shows this crate's files as they are.

use std::fs::read_to_string;

#[test]
fn the_tutorial_holds_every_file() {
    let tutorial = read_to_string("../../docs/tutorial.md").unwrap();
    let files = [
        "src/lib.rs",
        "testdata/stranger/_fnconfig.yaml",
        "testdata/stranger/app.yaml",
    ];
    for file in files {
        let (_, rest) = tutorial
            .split_once(&format!("`{file}`:\n\n```"))
            .unwrap_or_else(|| panic!("{file} is not shown"));
        let (_, block) = rest.split_once("```").unwrap().0.split_once('\n').unwrap();
        assert_eq!(block, read_to_string(file).unwrap(), "{file}");
    }
}
