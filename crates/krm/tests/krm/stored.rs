//! What users stored with an earlier release still opens. Commit 5020200 rendered this package.

use std::path::Path;

use crate::{Package, read_all};

fn stored() -> Package {
    let package = Package::new(&[]);
    for (name, text) in read_all(Path::new("tests/rendered-by-format-1")) {
        package.write(&name, &text);
    }
    package
}

#[test]
fn a_render_changes_no_byte() {
    let package = stored();
    let before = package.files();
    package.render("").exits(0, "");
    assert_eq!(package.files(), before);
}

#[test]
fn the_generators_still_own_what_they_made() {
    let package = stored();
    package.write(
        "generator.yaml",
        &package.read("generator.yaml").replace("=low", "=high"),
    );
    package.write(
        "shop.yaml",
        &package
            .read("shop.yaml")
            .replace("[orders, refunds]", "[orders]"),
    );
    package.render("").exits(0, "");
    let files = package.files();
    let resources: String = files
        .iter()
        .filter(|(name, _)| *name != "Kptfile")
        .map(|(_, text)| text.as_str())
        .collect();
    assert!(
        resources.contains("LEVEL: high") && resources.contains("topic: orders"),
        "{resources}"
    );
    assert!(
        !resources.contains("LEVEL: low") && !resources.contains("topic: refunds"),
        "{resources}"
    );
}
