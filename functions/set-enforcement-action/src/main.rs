//! The binary of set-enforcement-action.

use set_enforcement_action::FUNCTION;

fn main() -> std::process::ExitCode {
    krm_sdk::main(FUNCTION, FUNCTION.docs())
}
