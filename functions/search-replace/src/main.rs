//! The binary of search-replace.

fn main() -> std::process::ExitCode {
    krm_sdk::main_of(search_replace::FUNCTION)
}
