//! The binary of render-hcl.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(render_hcl::FUNCTION)
}
