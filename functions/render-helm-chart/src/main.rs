//! The binary of render-helm-chart.

use render_helm_chart::FUNCTION;

fn main() -> std::process::ExitCode {
    krm_sdk::main(FUNCTION, FUNCTION.docs())
}
