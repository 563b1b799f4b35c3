//! The binary of render-hcl.

fn main() -> std::process::ExitCode {
    krm_sdk::main(render_hcl::function(), render_hcl::DOCS)
}
