//! The binary of the patch function. It is `krm-patch`, since another program has the name `patch`.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(krm_patch::FUNCTION)
}
