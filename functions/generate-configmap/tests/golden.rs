//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(
        generate_configmap::FUNCTION,
        "../../testdata/generate-configmap"
    );
}
