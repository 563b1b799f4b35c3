//! The binary of create-setters.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(create_setters::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&create_setters::function())
}
