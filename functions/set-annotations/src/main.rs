//! The binary of set-annotations.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(set_annotations::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&set_annotations::function())
}
