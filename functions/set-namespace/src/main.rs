//! The binary of set-namespace.

fn main() -> std::process::ExitCode {
    krm_sdk::main(set_namespace::function(), set_namespace::DOCS)
}
