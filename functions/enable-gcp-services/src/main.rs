//! The binary of enable-gcp-services.

fn main() -> std::process::ExitCode {
    krm_sdk::main(enable_gcp_services::function(), enable_gcp_services::DOCS)
}
