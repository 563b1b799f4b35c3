//! The cases that end before helm starts. They are not in testdata, since `krm serve` runs all of
//! those and does not have this function.

#[test]
fn golden() {
    krm_sdk::assert_golden!(render_helm_chart::FUNCTION, "tests/cases");
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{apiVersion: v1, kind: ConfigMap, data: {name: web}}";
    krm_sdk::golden::assert_stops_when_cancelled(&render_helm_chart::FUNCTION, config);
}
