//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(krm_patch::FUNCTION, "../../testdata/patch");
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{apiVersion: fn.kpt.dev/v1alpha1, kind: Patch, patches: [{target: {kind: '.*'}, patch: {a: b}}]}";
    krm_sdk::golden::assert_stops_when_cancelled(&krm_patch::FUNCTION, config);
}
