//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(render_hcl::function(), "../../testdata/render-hcl");
}
