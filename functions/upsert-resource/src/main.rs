//! The binary of upsert-resource.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(upsert_resource::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&upsert_resource::function())
}
