//! The binary of ensure-name-substring.

use ensure_name_substring::FUNCTION;

fn main() -> std::process::ExitCode {
    krm_sdk::main(FUNCTION, FUNCTION.docs())
}
