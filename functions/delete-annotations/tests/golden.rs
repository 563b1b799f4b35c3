//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(
        delete_annotations::FUNCTION,
        "../../testdata/delete-annotations"
    );
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{apiVersion: v1, kind: ConfigMap, data: {annotationKeys: a}}";
    krm_sdk::golden::assert_stops_when_cancelled(&delete_annotations::FUNCTION, config);
}
