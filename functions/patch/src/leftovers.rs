//! What a merge leaves behind when its author expected it to replace something.

use krm_fields::trail::{self, Turn};
use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{KubeObject, Results};

/// Warns of each such element that the patches have made. A later patch or step may still complete it.
pub(crate) fn warn(before: &[KubeObject], after: &[KubeObject], results: &mut Results) {
    for (old, new) in before.iter().zip(after).filter(|(old, new)| old != new) {
        let earlier = leftovers_of(old);
        for (path, message) in leftovers_of(new) {
            if earlier.iter().all(|(_, known)| *known != message) {
                results.warning(message).at(new, path);
            }
        }
    }
}

fn leftovers_of(item: &KubeObject) -> Vec<(Path, String)> {
    let mut found = Vec::new();
    search(item.root(), &mut Vec::new(), &mut found);
    found
}

fn search<'a>(node: NodeRef<'a>, trail: &mut Vec<Turn<'a>>, found: &mut Vec<(Path, String)>) {
    if let [.., Turn::Key(list), Turn::Index(_)] = trail[..] {
        found.extend(fault_of(list, node).map(|message| (trail::to_path(trail), message)));
    }
    trail::for_each_collection(node, |turn, child| {
        trail.push(turn);
        search(child, trail, found);
        trail.pop();
    });
}

fn fault_of(list: &str, element: NodeRef<'_>) -> Option<String> {
    let name = element.get("name")?.text()?;
    let has = |key| element.get(key).is_some_and(|value| !value.is_null());
    let maps: Vec<_> = element
        .fields()
        .filter(|(_, value)| value.is_mapping())
        .map(|(key, _)| key)
        .collect();
    match (list, &maps[..]) {
        ("containers" | "initContainers", _) if !has("image") => Some(format!(
            "the patch adds the container `{name}` without an image; is its name misspelt?"
        )),
        ("env", _) if has("value") && has("valueFrom") => Some(format!(
            "the variable `{name}` has both `value` and `valueFrom`; set the old one to null in the patch"
        )),
        ("volumes", [one, other, ..]) => Some(format!(
            "the volume `{name}` has both `{one}` and `{other}`; set the old one to null in the patch"
        )),
        _ => None,
    }
}
