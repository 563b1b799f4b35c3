//! Gatekeeper's rule about `data`: a template may read its libraries and the inventory, no more.

use regorus::unstable::Expr;

use super::module::Module;
use super::tree::{self, Node};

/// Gatekeeper refuses any import but those of a library and of future keywords.
pub(super) fn check_imports(module: &Module) -> Result<(), String> {
    for import in &module.tree.imports {
        let path = tree::path(&import.refr);
        let fix = match path[..] {
            ["future", ..] | ["data", "lib", ..] => continue,
            ["rego", ..] => "remove it, and put the Rego under `code` with `version: v1`",
            _ => "write the whole path where it is used",
        };
        let message = format!("Gatekeeper refuses the import of {}; {fix}", path.join("."));
        return Err(tree::fault(import.refr.span(), &message));
    }
    Ok(())
}

/// Whether the module reads `data.inventory`. Any other use of `data` but `data.lib` is an error.
pub(super) fn uses_inventory(module: &Module) -> Result<bool, String> {
    let mut expressions: Vec<&Expr> = module
        .tree
        .imports
        .iter()
        .map(|import| &*import.refr)
        .collect();
    for node in module.tree.policy.iter().flat_map(|rule| tree::nodes(rule)) {
        match node {
            Node::Expression(Expr::Call { fcn, .. }) => expressions.push(fcn),
            Node::Expression(expression) => expressions.push(expression),
            Node::Statement(_) => {}
        }
    }
    let mut uses_inventory = false;
    // A reference comes before the shorter ones inside it, so its `data` is allowed by then.
    let mut allowed = std::collections::HashSet::new();
    for expression in expressions {
        let path = tree::path(expression);
        let root = path[0].as_ptr();
        match path[..] {
            ["data", part @ ("inventory" | "lib"), ..] => {
                uses_inventory |= part == "inventory";
                allowed.insert(root);
            }
            ["data", ..] if !allowed.contains(&root) => {
                let message = "a template may read only data.inventory and data.lib";
                return Err(tree::fault(expression.span(), message));
            }
            _ => {}
        }
    }
    Ok(uses_inventory)
}
