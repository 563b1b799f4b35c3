//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(create_setters::function(), "../../testdata/create-setters");
}
