//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(
        ensure_name_substring::FUNCTION,
        "../../testdata/ensure-name-substring"
    );
}
