//! The binary of enable-gcp-services.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(enable_gcp_services::FUNCTION)
}
