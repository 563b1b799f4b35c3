//! The binary of annotate-apply-time-mutations.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(annotate_apply_time_mutations::FUNCTION)
}
