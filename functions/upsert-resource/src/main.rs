//! The binary of upsert-resource.

fn main() -> std::process::ExitCode {
    krm_sdk::main(upsert_resource::function(), upsert_resource::DOCS)
}
