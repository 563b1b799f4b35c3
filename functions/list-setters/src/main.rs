//! The binary of list-setters.

fn main() -> std::process::ExitCode {
    krm_sdk::main(list_setters::function(), list_setters::DOCS)
}
