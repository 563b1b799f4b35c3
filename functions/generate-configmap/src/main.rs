//! The binary of generate-configmap.

fn main() -> std::process::ExitCode {
    krm_sdk::main(generate_configmap::function(), generate_configmap::DOCS)
}
