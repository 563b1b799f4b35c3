//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(search_replace::FUNCTION, "../../testdata/search-replace");
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{data: {by-value: a}}";
    krm_sdk::golden::assert_stops_when_cancelled(&search_replace::FUNCTION, config);
}
