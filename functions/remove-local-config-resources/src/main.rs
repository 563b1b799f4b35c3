//! The binary of remove-local-config-resources.

use remove_local_config_resources::FUNCTION;

fn main() -> std::process::ExitCode {
    krm_sdk::main(FUNCTION, FUNCTION.docs())
}
