//! The child process in which a script runs.

use std::io::{Read, Write};
use std::process::ExitCode;

use krm_exec::Builtin;
use krm_sdk::{Context, Error, Result};

/// Runs a built-in from stdin to stdout, as the whole process, within limits that the system keeps.
pub fn run_isolated(name: &str, bytes: u64, seconds: u64) -> Result<ExitCode> {
    let builtin =
        Builtin::named(name).ok_or_else(|| Error::new(format!("`{name}` is not built in")))?;
    limit(bytes, seconds)?;
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let context = Context::new();
    let output = krm_sdk::run(&builtin, &context, input);
    output.errors.iter().for_each(|error| context.log(error));
    std::io::stdout()
        .write_all(output.text.as_bytes())
        .and_then(|()| std::io::stdout().flush())?;
    Ok(if output.is_success() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

#[cfg(unix)]
fn limit(bytes: u64, seconds: u64) -> Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    /// The interpreter's stack counts, though little of it is ever touched.
    const STACK: u64 = 512 << 20;
    // The server stops a call at its time. The limit on CPU is for a child that outlives the server.
    for (resource, most) in [
        (Resource::Data, bytes.saturating_add(STACK)),
        (Resource::Cpu, seconds.saturating_add(1)),
        (Resource::Core, 0),
    ] {
        let most = Some(
            getrlimit(resource)
                .maximum
                .map_or(most, |allowed| most.min(allowed)),
        );
        setrlimit(
            resource,
            Rlimit {
                current: most,
                maximum: most,
            },
        )?;
    }
    Ok(())
}

#[cfg(not(unix))]
fn limit(_: u64, _: u64) -> Result<()> {
    Ok(())
}
