//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(set_project_id::FUNCTION, "../../testdata/set-project-id");
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{apiVersion: v1, kind: ConfigMap, data: {project-id: a}}";
    krm_sdk::golden::assert_stops_when_cancelled(&set_project_id::FUNCTION, config);
}
