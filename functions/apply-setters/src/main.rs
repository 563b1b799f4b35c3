//! The binary of apply-setters.

fn main() -> std::process::ExitCode {
    krm_sdk::main(apply_setters::function(), apply_setters::DOCS)
}
