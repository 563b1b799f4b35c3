//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(
        enable_gcp_services::FUNCTION,
        "../../testdata/enable-gcp-services"
    );
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{}";
    krm_sdk::golden::assert_stops_when_cancelled(&enable_gcp_services::FUNCTION, config);
}
