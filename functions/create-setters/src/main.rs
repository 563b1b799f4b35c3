//! The binary of create-setters.

fn main() -> std::process::ExitCode {
    krm_sdk::main(create_setters::function(), create_setters::DOCS)
}
