use std::process::ExitCode;

use require_owner::{FUNCTION, RequireOwner};

fn main() -> ExitCode {
    krm_sdk::Cli::new(FUNCTION.docs())
        .schema(krm_sdk::schema::of_runner::<RequireOwner>)
        .run(&FUNCTION)
}
