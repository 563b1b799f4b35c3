//! The binary of set-annotations.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(set_annotations::FUNCTION)
}
