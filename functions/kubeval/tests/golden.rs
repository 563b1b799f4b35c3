//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(kubeval::FUNCTION, "../../testdata/kubeval");
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{}";
    krm_sdk::golden::assert_stops_when_cancelled(&kubeval::FUNCTION, config);
}
