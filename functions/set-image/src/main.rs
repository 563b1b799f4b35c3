//! The binary of set-image.

fn main() -> std::process::ExitCode {
    krm_sdk::main(set_image::function(), set_image::DOCS)
}
