//! The binary of starlark.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(krm_starlark::DOCS)
        .config_flag(
            "script",
            "Run the script in a file, with the KEY=VALUE arguments",
            krm_starlark::script_config,
        )
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&krm_starlark::function())
}
