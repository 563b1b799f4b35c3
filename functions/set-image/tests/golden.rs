//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(set_image::FUNCTION, "../../testdata/set-image");
}

#[test]
fn it_stops_when_the_call_is_cancelled() {
    let config = "{apiVersion: v1, kind: ConfigMap, data: {name: a, newTag: b}}";
    krm_sdk::golden::assert_stops_when_cancelled(&set_image::FUNCTION, config);
}
