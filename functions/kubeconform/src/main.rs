//! The binary of kubeconform.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(kubeconform::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&kubeconform::function())
}
