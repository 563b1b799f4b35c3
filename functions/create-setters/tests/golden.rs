//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(create_setters::FUNCTION, "../../testdata/create-setters");
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{data: {a: b}}";
    krm_sdk::golden::assert_stops_when_cancelled(&create_setters::FUNCTION, config);
}
