//! The binary of remove-local-config-resources.

fn main() -> std::process::ExitCode {
    krm_sdk::main(
        remove_local_config_resources::function(),
        remove_local_config_resources::DOCS,
    )
}
