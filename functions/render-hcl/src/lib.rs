//! Generates resources from a composition in HCL.
//!
//! ```
//! let input = r#"
//! kind: ResourceList
//! functionConfig:
//!   apiVersion: fn.kpt.dev/v1alpha1
//!   kind: RenderHcl
//!   metadata: {name: queues}
//!   composite: {metadata: {name: shop}}
//!   source: resource orders { body = { apiVersion = "mq.example.org/v1", kind = "Queue" } }
//! "#;
//! let output = krm_sdk::run(&render_hcl::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("name: shop-orders"));
//! ```

mod config;
mod generate;
mod item;
mod ownership;
mod report;

use hcl_lang::limits::STACK_BYTES;
use krm_sdk::{Context, Function, Need, ResourceList, Result};

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
    process,
)
.needing(&[Need::OwnProcess]);

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    // The host's stack may be too small for the language's limits.
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let ended = thread
            .spawn_scoped(scope, || generate::run(context, list))?
            .join();
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
