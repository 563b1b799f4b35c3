//! The binary of set-enforcement-action.

fn main() -> std::process::ExitCode {
    krm_sdk::main(
        set_enforcement_action::function(),
        set_enforcement_action::DOCS,
    )
}
