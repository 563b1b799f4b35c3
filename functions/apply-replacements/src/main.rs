//! The binary of apply-replacements.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(apply_replacements::FUNCTION)
}
