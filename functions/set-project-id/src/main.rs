//! The binary of set-project-id.

fn main() -> std::process::ExitCode {
    krm_sdk::main(set_project_id::function(), set_project_id::DOCS)
}
