//! The binary of admission-policy.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(admission_policy::DOCS).run(&admission_policy::function())
}
