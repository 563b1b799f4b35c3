//! The binary of set-labels.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(set_labels::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&set_labels::function())
}
