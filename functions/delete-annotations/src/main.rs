//! The binary of delete-annotations.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(delete_annotations::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&delete_annotations::function())
}
