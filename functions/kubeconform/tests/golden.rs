//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(kubeconform::function(), "../../testdata/kubeconform");
}
