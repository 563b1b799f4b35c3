//! The binary of apply-replacements.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(apply_replacements::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&apply_replacements::function())
}
