//! The binary of ensure-name-substring.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(ensure_name_substring::FUNCTION)
}
