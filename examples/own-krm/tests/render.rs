use std::process::Command;

#[test]
fn a_kptfile_names_the_teams_function_beside_the_catalogs() {
    let output = Command::new(env!("CARGO_BIN_EXE_own-krm"))
        .args(["render", "package", "-o", "unwrap"])
        .env_clear()
        .output()
        .unwrap();
    let rendered = String::from_utf8(output.stdout).unwrap();
    let expected = "  name: settings\n  annotations:\n    example.org/reviewed: \"true\"\n  \
                    labels:\n    team: shop\n";
    assert!(
        rendered.ends_with(expected),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
