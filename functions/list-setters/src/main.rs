//! The binary of list-setters.

use list_setters::FUNCTION;

fn main() -> std::process::ExitCode {
    krm_sdk::main(FUNCTION, FUNCTION.docs())
}
