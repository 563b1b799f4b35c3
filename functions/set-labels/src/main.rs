//! The binary of set-labels.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(set_labels::FUNCTION)
}
