//! The binary of generate-folders.

fn main() -> std::process::ExitCode {
    krm_sdk::main(generate_folders::function(), generate_folders::DOCS)
}
