//! The binary of apply-setters.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(apply_setters::FUNCTION)
}
