//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(
        remove_local_config_resources::FUNCTION,
        "../../testdata/remove-local-config-resources"
    );
}
