//! The binary of set-image.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(set_image::FUNCTION)
}
