//! The binary of annotate-apply-time-mutations.

use annotate_apply_time_mutations::FUNCTION;

fn main() -> std::process::ExitCode {
    krm_sdk::main(FUNCTION, FUNCTION.docs())
}
