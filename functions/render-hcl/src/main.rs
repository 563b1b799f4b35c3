//! The binary of render-hcl.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(render_hcl::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&render_hcl::function())
}
