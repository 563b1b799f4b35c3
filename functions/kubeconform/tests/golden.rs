//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(kubeconform::FUNCTION, "../../testdata/kubeconform");
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{}";
    krm_sdk::golden::assert_stops_when_cancelled(&kubeconform::FUNCTION, config);
}
