//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(
        apply_replacements::function(),
        "../../testdata/apply-replacements"
    );
}
