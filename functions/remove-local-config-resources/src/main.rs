//! The binary of remove-local-config-resources.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(remove_local_config_resources::FUNCTION)
}
