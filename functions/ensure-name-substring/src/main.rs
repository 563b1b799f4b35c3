//! The binary of ensure-name-substring.

fn main() -> std::process::ExitCode {
    krm_sdk::main(
        ensure_name_substring::function(),
        ensure_name_substring::DOCS,
    )
}
