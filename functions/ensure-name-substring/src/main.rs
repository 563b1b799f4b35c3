//! The binary of ensure-name-substring.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(ensure_name_substring::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&ensure_name_substring::function())
}
