//! Runs a Starlark script on the resources. Scripts that were written for the Go function run unchanged.
//!
//! ```
//! let input = r#"
//! kind: ResourceList
//! items:
//! - size: 1 # litres
//! functionConfig:
//!   apiVersion: fn.kpt.dev/v1alpha1
//!   kind: StarlarkRun
//!   source: ctx.resource_list["items"][0]["size"] += 1
//! "#;
//! let output = krm_sdk::run(&krm_starlark::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("size: 2 # litres"));
//! ```

mod bounds;
mod config;
mod dialect;
mod eval;
mod interpreter;
mod modules;
mod report;
mod source;
mod values;

use krm_sdk::{Context, Function, Need, ResourceList, Result};

pub use crate::config::script_config;

/// The function, with its docs and what it needs from a host.
///
/// Its limits guard against mistakes, and a script that passes one may leave a thread running for a while. A server that
/// runs other people's scripts should do so in a child process.
pub const FUNCTION: Function = Function::new(
    krm_sdk::docs!()
        .named("starlark")
        .with_schema(include_str!("../schema.json")),
    process,
)
.needing(&[Need::OwnProcess, Need::Files]);

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    let script = config::Script::of(context)?;
    let (own_context, items) = (context.clone(), list.items.clone());
    list.items = bounds::WATCH.run(context, move |stop| {
        eval::run(&script, &own_context, &items, stop)
    })?;
    Ok(())
}

/// An error for a script to fail with.
fn fault(message: impl std::fmt::Display) -> starlark::Error {
    starlark::Error::new_other(anyhow::Error::msg(message.to_string()))
}
