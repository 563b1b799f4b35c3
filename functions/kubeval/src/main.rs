//! The binary of kubeval.

use kubeval::FUNCTION;

fn main() -> std::process::ExitCode {
    krm_sdk::main(FUNCTION, FUNCTION.docs())
}
