//! The binary of generate-configmap.

use generate_configmap::FUNCTION;

fn main() -> std::process::ExitCode {
    krm_sdk::main(FUNCTION, FUNCTION.docs())
}
