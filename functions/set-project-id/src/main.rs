//! The binary of set-project-id.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(set_project_id::FUNCTION)
}
