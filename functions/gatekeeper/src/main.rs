//! The binary of gatekeeper.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(gatekeeper::DOCS).run(&gatekeeper::function())
}
