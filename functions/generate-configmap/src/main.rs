//! The binary of generate-configmap.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(generate_configmap::FUNCTION)
}
