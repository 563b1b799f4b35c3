//! The binary of annotate-apply-time-mutations.

fn main() -> std::process::ExitCode {
    krm_sdk::main(
        annotate_apply_time_mutations::function(),
        annotate_apply_time_mutations::DOCS,
    )
}
