//! The binary of admission-policy.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(admission_policy::FUNCTION)
}
