//! The binary of render-helm-chart.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(render_helm_chart::FUNCTION)
}
