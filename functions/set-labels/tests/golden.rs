//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(set_labels::FUNCTION, "../../testdata/set-labels");
}
