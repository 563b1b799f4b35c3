//! The binary of apply-replacements.

fn main() -> std::process::ExitCode {
    krm_sdk::main(apply_replacements::function(), apply_replacements::DOCS)
}
