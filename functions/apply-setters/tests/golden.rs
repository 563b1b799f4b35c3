//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(apply_setters::function(), "../../testdata/apply-setters");
}
