//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(
        admission_policy::FUNCTION,
        "../../testdata/admission-policy"
    );
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{}";
    krm_sdk::golden::assert_stops_when_cancelled(&admission_policy::FUNCTION, config);
}
