//! The binary of set-project-id.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(set_project_id::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&set_project_id::function())
}
