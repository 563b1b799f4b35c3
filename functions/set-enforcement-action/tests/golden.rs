//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(
        set_enforcement_action::FUNCTION,
        "../../testdata/set-enforcement-action"
    );
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{apiVersion: v1, kind: ConfigMap, data: {enforcementAction: warn}}";
    krm_sdk::golden::assert_stops_when_cancelled(&set_enforcement_action::FUNCTION, config);
}
