//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(set_namespace::FUNCTION, "../../testdata/set-namespace");
}
