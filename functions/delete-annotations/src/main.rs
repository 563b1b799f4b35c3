//! The binary of delete-annotations.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(delete_annotations::FUNCTION)
}
