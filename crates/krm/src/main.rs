//! The `krm` command, with every function of the catalog built in.

fn main() -> std::process::ExitCode {
    krm::main(krm::catalog())
}
