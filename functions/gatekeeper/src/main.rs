//! The binary of gatekeeper.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(gatekeeper::FUNCTION)
}
