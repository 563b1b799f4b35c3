//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(
        upsert_resource::function(),
        "../../testdata/upsert-resource"
    );
}
