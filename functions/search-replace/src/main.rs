//! The binary of search-replace.

fn main() -> std::process::ExitCode {
    krm_sdk::main(search_replace::function(), search_replace::DOCS)
}
