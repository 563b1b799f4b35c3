//! Whether a local chart has the version that the config asks for.

use std::path::Path;

use krm_sdk::yaml::{Node, NodeRef};
use krm_sdk::{Code, Results, input};
use semver::{Version, VersionReq};

/// `written` is the folder as the config names it.
pub(crate) fn check(folder: &Path, written: &Path, wanted: &str, results: &mut Results) {
    let manifest = input::read_file(folder.join("Chart.yaml")).ok();
    let manifest = manifest
        .and_then(|text| Node::parse(text).ok())
        .unwrap_or_default();
    let found = manifest.get("version").and_then(NodeRef::text);
    let Some(found) = found.filter(|found| !wanted.is_empty() && *found != wanted) else {
        return;
    };
    let facts = format!(
        "the config asks for version {wanted}, but the folder `{}` has {found}",
        written.display()
    );
    match satisfies(found, wanted) {
        Some(true) => {}
        Some(false) => {
            let message = format!("{facts}; update or remove the folder, or change `version`");
            results.fault(Code::BadValue, message);
        }
        None => _ = results.warning(format!("{facts}, and the two cannot be compared")),
    }
}

/// `wanted` is a version or a range, as helm writes them.
fn satisfies(found: &str, wanted: &str) -> Option<bool> {
    let found = found.trim_start_matches('v');
    let completed = ["", ".0", ".0.0"].map(|end| Version::parse(&format!("{found}{end}")));
    let version = completed.into_iter().find_map(Result::ok)?;
    let mut is_satisfied = false;
    for alternative in wanted.split("||") {
        let conditions = match alternative.split_once(" - ") {
            Some((lowest, highest)) => format!(">={lowest} <={highest}"),
            None => alternative.to_owned(),
        };
        is_satisfied |= in_cargo_spelling(&conditions)?.matches(&version);
    }
    Some(is_satisfied)
}

/// helm separates conditions by spaces too, allows a `v`, and takes a bare version for an exact one.
fn in_cargo_spelling(conditions: &str) -> Option<VersionReq> {
    let (mut spelled, mut operator) = (Vec::new(), String::new());
    for word in conditions.split([' ', ',']) {
        let number = word.trim_start_matches(['<', '>', '=', '~', '^', '!']);
        operator += &word[..word.len() - number.len()];
        if !number.is_empty() {
            let is_exact = operator.is_empty() && !matches!(number, "*" | "x" | "X");
            let operator = if is_exact {
                "=".to_owned()
            } else {
                std::mem::take(&mut operator)
            };
            spelled.push(operator + number.trim_start_matches('v'));
        }
    }
    VersionReq::parse(&spelled.join(", ")).ok()
}

#[test]
fn versions_and_ranges_are_read_as_helm_reads_them() {
    for wanted in [
        "v1.2.3",
        "1.2",
        "1.x",
        "*",
        "^1.1",
        "~1.2.0",
        ">= 1.0 <2",
        "1 - 1.4",
        "3 || 1",
    ] {
        assert_eq!(satisfies("1.2.3+build", wanted), Some(true), "{wanted}");
    }
    for wanted in [
        "1.2.0",
        "1.1",
        "2.x",
        "^2",
        "~1.1.0",
        ">=1.0, <1.2",
        "1.2.3-rc.1",
    ] {
        assert_eq!(satisfies("1.2.3", wanted), Some(false), "{wanted}");
    }
    assert_eq!(satisfies("1.2.3", "newest"), None);
}
