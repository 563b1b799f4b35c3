//! The binary of set-annotations.

fn main() -> std::process::ExitCode {
    krm_sdk::main(set_annotations::function(), set_annotations::DOCS)
}
