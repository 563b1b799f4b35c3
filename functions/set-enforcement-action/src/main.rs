//! The binary of set-enforcement-action.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(set_enforcement_action::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&set_enforcement_action::function())
}
