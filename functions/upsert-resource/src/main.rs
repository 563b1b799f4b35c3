//! The binary of upsert-resource.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(upsert_resource::FUNCTION)
}
