//! The binary of kubeval.

fn main() -> std::process::ExitCode {
    krm_sdk::main(kubeval::function(), kubeval::DOCS)
}
