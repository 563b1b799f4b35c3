//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(list_setters::FUNCTION, "../../testdata/list-setters");
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{}";
    krm_sdk::golden::assert_stops_when_cancelled(&list_setters::FUNCTION, config);
}
