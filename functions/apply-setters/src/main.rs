//! The binary of apply-setters.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(apply_setters::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&apply_setters::function())
}
