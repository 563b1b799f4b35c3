//! The binary of set-namespace.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(set_namespace::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&set_namespace::function())
}
