//! The binary of set-enforcement-action.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(set_enforcement_action::FUNCTION)
}
