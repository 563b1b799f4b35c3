//! The binary of kubeconform.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(kubeconform::FUNCTION)
}
