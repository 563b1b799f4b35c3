//! The binary of search-replace.

fn main() -> std::process::ExitCode {
    krm_sdk::Cli::new(search_replace::DOCS)
        .schema(|| include_str!("../schema.json").to_owned())
        .run(&search_replace::function())
}
