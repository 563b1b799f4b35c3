//! The cases in testdata.

#[test]
fn golden() {
    krm_sdk::assert_golden!(krm_starlark::FUNCTION, "../../testdata/starlark");
}
