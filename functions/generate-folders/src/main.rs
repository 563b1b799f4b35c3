//! The binary of generate-folders.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(generate_folders::FUNCTION)
}
