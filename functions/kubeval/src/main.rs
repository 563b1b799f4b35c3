//! The binary of kubeval.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(kubeval::FUNCTION)
}
