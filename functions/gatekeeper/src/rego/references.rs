//! Gatekeeper's rule about `data`: a template may read its libraries and the inventory, no more.

use krm_rego::{Module, Place};

/// The first import or use of `data` that Gatekeeper refuses, and what to say about it.
pub(super) fn first_refused(module: &Module) -> Option<(Place, String)> {
    for import in module.imports() {
        let path: Vec<&str> = import.path.iter().map(String::as_str).collect();
        let fix = match path[..] {
            ["future", ..] | ["data", "lib", ..] => continue,
            ["rego", ..] => "remove it, and put the Rego under `code` with `version: v1`",
            _ => "write the whole path where it is used",
        };
        let message = format!("Gatekeeper refuses the import of {}; {fix}", path.join("."));
        return Some((import.place, message));
    }
    let mut uses = module.data_uses().iter();
    let refused = uses.find(|used| !matches!(used.key.as_deref(), Some("inventory" | "lib")))?;
    Some((
        refused.place,
        "a template may read only data.inventory and data.lib".to_owned(),
    ))
}

pub(super) fn uses_inventory(module: &Module) -> bool {
    module
        .data_uses()
        .iter()
        .any(|used| used.key.as_deref() == Some("inventory"))
}
