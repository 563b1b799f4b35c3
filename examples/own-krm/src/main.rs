//! A team's own `krm`, with one more function built in.

use krm_sdk::{Context, Docs, Function, ResourceList, Result};

fn mark_reviewed(_: &Context, list: &mut ResourceList) -> Result<()> {
    for item in list.items.iter_mut().filter(|item| !item.is_local_config()) {
        item.set_annotation("example.org/reviewed", "true")?;
    }
    Ok(())
}

/// A Kptfile names the function by this `image`.
const METADATA: &str =
    "{image: example.org/functions/mark-reviewed, description: Marks resources.}";
const DOCS: Docs = Docs::new("mark-reviewed", "0.1.0", "Marks resources.\n", METADATA);

fn main() -> std::process::ExitCode {
    krm::main(krm::catalog().with(Function::new(DOCS, mark_reviewed)))
}
