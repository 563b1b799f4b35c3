//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(apply_setters::FUNCTION, "../../testdata/apply-setters");
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{data: {a: b}}";
    krm_sdk::golden::assert_stops_when_cancelled(&apply_setters::FUNCTION, config);
}
