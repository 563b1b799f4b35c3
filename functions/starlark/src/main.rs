//! The binary of starlark.

use krm_starlark::FUNCTION;

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(FUNCTION.docs())
        .config_flag(
            "script",
            "Run the script in a file, with the KEY=VALUE arguments",
            krm_starlark::script_config,
        )
        .run(&FUNCTION)
}
