//! The binary of apply-replacements.

use apply_replacements::FUNCTION;

fn main() -> std::process::ExitCode {
    krm_sdk::main(FUNCTION, FUNCTION.docs())
}
