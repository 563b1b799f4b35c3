//! The binary of render-helm-chart.

fn main() -> std::process::ExitCode {
    krm_sdk::main(render_helm_chart::function(), render_helm_chart::DOCS)
}
