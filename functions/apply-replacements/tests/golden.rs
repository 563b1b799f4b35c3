//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(
        apply_replacements::FUNCTION,
        "../../testdata/apply-replacements"
    );
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{apiVersion: fn.kpt.dev/v1alpha1, kind: ApplyReplacements, replacements: [{}]}";
    krm_sdk::golden::assert_stops_when_cancelled(&apply_replacements::FUNCTION, config);
}
