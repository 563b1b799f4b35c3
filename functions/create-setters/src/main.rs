//! The binary of create-setters.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(create_setters::FUNCTION)
}
