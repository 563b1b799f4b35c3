//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(search_replace::function(), "../../testdata/search-replace");
}
