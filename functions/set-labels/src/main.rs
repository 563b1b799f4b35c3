//! The binary of set-labels.

fn main() -> std::process::ExitCode {
    krm_sdk::main(set_labels::function(), set_labels::DOCS)
}
