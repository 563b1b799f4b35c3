//! The binary of set-namespace.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(set_namespace::FUNCTION)
}
