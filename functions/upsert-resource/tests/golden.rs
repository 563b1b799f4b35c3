//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(upsert_resource::FUNCTION, "../../testdata/upsert-resource");
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{kind: List, items: [{kind: Pod}]}";
    krm_sdk::golden::assert_stops_when_cancelled(&upsert_resource::FUNCTION, config);
}
