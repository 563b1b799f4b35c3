//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(list_setters::function(), "../../testdata/list-setters");
}
