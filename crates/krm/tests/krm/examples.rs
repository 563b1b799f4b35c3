use std::path::Path;

use crate::{Package, read_all};

fn copy_of(example: &Path) -> Package {
    let files = read_all(example);
    Package::new(
        &files
            .iter()
            .map(|(name, text)| (name.as_str(), text.as_str()))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn every_mutator_changes_its_example_once() {
    let examples = std::fs::read_dir("../../examples")
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let examples: Vec<_> = examples
        .filter(|example| example.join("Kptfile").exists())
        .collect();
    for builtin in krm_catalog::FUNCTIONS {
        // The tests in tests/hosts render the examples that need another program.
        let is_program = |need: &krm_core::Need| matches!(need, krm_core::Need::Program(_));
        if builtin.needs().iter().any(is_program) {
            continue;
        }
        let uses_it = |example: &&_| {
            std::fs::read_to_string(Path::join(example, "Kptfile"))
                .unwrap()
                .contains(&format!("{}:", builtin.name()))
        };
        let examples: Vec<&Path> = examples.iter().map(AsRef::as_ref).collect();
        let package = copy_of(
            examples
                .iter()
                .copied()
                .find(|example| uses_it(example))
                .unwrap_or_else(|| panic!("{builtin:?} has no example")),
        );
        let before = package.files();
        package.render("").exits(0, "Successfully executed");
        let first = package.files();
        let is_mutator = builtin
            .docs()
            .metadata()
            .unwrap()
            .tags
            .contains(&"mutator".to_owned());
        assert_eq!(first != before, is_mutator, "{builtin:?}");
        package.render("--check").exits(0, "");
        package.render("").exits(0, "");
        assert_eq!(package.files(), first, "{builtin:?}");
    }
}

#[test]
fn a_changed_setting_changes_only_its_lines() {
    let shop = copy_of("../../examples/shop".as_ref());
    shop.render("").exits(0, "5 function(s) in 1 package(s)");
    shop.write(
        "functions/settings.yaml",
        &shop.read("functions/settings.yaml").replace("EUR", "NOK"),
    );
    let diff = shop.render("--diff").exits(0, "").stdout;
    let added: Vec<_> = diff
        .lines()
        .filter_map(|line| line.strip_prefix("+ ")?.trim().split(['-', '#']).next())
        .collect();
    assert_eq!(added, ["name: web", "CURRENCY: NOK", "name: web"], "{diff}");
}

#[test]
fn the_catalog_describes_itself() {
    let folder = Package::new(&[]);
    assert!(
        folder
            .shell("krm list")
            .stdout
            .contains("Tags: v0.1, v0.2, v0.4, latest")
    );
    assert!(
        folder
            .shell("krm doc set-labels")
            .stdout
            .starts_with("# set-labels\n\nSets labels")
    );
    folder
        .shell("krm doc set-lables")
        .exits(1, "did you mean `set-labels`?");
    assert!(
        folder
            .shell("krm completions bash")
            .stdout
            .contains("--function-config")
    );
}
