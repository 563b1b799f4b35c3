//! The first line is a constraint, and the others are tags. The operators must agree with the order of versions.
#![no_main]

// The crate would bring in every function.
#[path = "../../crates/krm-engine/src/version.rs"]
mod version;

use version::{Constraint, Version};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (written, tags) = input.split_once('\n').unwrap_or((input, ""));
    let versions: Vec<_> = tags
        .lines()
        .filter_map(|tag| Some((tag, Version::parse(tag)?)))
        .take(4)
        .collect();
    if let Some(constraint) = Constraint::parse(written) {
        let admitted = versions
            .iter()
            .map(|(_, version)| version)
            .filter(|version| constraint.matches(version));
        let best = constraint.best(versions.iter().map(|&(tag, _)| tag));
        assert_eq!(
            best.and_then(Version::parse).as_ref(),
            admitted.max(),
            "the best"
        );
        for (_, version) in &versions {
            let any = written
                .split("||")
                .any(|part| Constraint::parse(part).unwrap().matches(version));
            assert_eq!(constraint.matches(version), any, "alternatives");
        }
    }
    for (tag, own) in &versions {
        for (_, other) in &versions {
            let holds = |operator: &str| {
                let constraint = Constraint::parse(&format!("{operator}{tag}"));
                constraint
                    .unwrap_or_else(|| panic!("a version is no constraint: {tag:?}"))
                    .matches(other)
            };
            if own == other {
                assert!(
                    ["", "=", ">=", "<=", "~", "^"].into_iter().all(holds),
                    "{tag:?} is not itself"
                );
            }
            // A pre-release may be admitted by none.
            if holds("=") || holds("!=") {
                assert_ne!(holds("="), holds("!="), "= and !=");
                assert_ne!(holds(">"), holds("<="), "> and <=");
                assert_eq!(
                    (holds("<"), holds(">=")),
                    (other < own, other >= own),
                    "< and >="
                );
                assert!(!(holds("~") || holds("^")) || other >= own, "~ and ^");
            }
        }
    }
});
