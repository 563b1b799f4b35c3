#[test]
fn every_case_matches_its_snapshot() {
    krm_sdk::assert_golden!(require_owner::FUNCTION, "testdata");
}
