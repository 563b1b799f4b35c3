//! The binary of enable-gcp-services.

use enable_gcp_services::FUNCTION;

fn main() -> std::process::ExitCode {
    krm_sdk::main(FUNCTION, FUNCTION.docs())
}
