//! The binary of generate-configmap.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(generate_configmap::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&generate_configmap::function())
}
