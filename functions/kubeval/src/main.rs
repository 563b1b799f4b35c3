//! The binary of kubeval.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(kubeval::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&kubeval::function())
}
