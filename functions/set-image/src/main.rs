//! The binary of set-image.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(set_image::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&set_image::function())
}
