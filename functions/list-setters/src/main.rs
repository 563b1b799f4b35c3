//! The binary of list-setters.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(list_setters::FUNCTION)
}
