//! Removes the resources that are local config.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - {metadata: {annotations: {config.kubernetes.io/local-config: 'true'}}}
//! ";
//! let output = krm_sdk::run(&remove_local_config_resources::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("Number of resources pruned: 1"));
//! ```

use krm_sdk::annotations::LOCAL_CONFIG;
use krm_sdk::{Context, Function, KubeObject, Need, ResourceList, Result};

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(krm_sdk::docs!(), process)
    .with_list_members()
    .needing(&[Need::RemoveEverything]);

fn process(_: &Context, list: &mut ResourceList) -> Result<()> {
    // Stricter than `is_local_config`, since a wrong guess deletes a resource.
    let is_marked = |item: &mut KubeObject| {
        item.annotation(LOCAL_CONFIG)
            .is_some_and(|value| value.eq_ignore_ascii_case("true"))
    };
    let removed: Vec<KubeObject> = list.items.extract_if(.., is_marked).collect();
    if removed.is_empty() {
        list.results
            .info("Found no resources to prune with the local config annotation");
    } else {
        list.results
            .info(format!("Number of resources pruned: {}", removed.len()));
    }
    for item in removed {
        let result = list
            .results
            .info(format!("Resource name: [{}]", item.name()));
        item.file()
            .into_iter()
            .for_each(|file| _ = result.in_file(file));
    }
    Ok(())
}
