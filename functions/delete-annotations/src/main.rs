//! The binary of delete-annotations.

fn main() -> std::process::ExitCode {
    krm_sdk::main(delete_annotations::function(), delete_annotations::DOCS)
}
