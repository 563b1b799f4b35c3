//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(
        annotate_apply_time_mutations::FUNCTION,
        "../../testdata/annotate-apply-time-mutations"
    );
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{}";
    krm_sdk::golden::assert_stops_when_cancelled(&annotate_apply_time_mutations::FUNCTION, config);
}
