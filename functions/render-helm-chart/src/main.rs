//! The binary of render-helm-chart.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(render_helm_chart::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&render_helm_chart::function())
}
