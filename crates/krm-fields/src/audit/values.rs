//! Finding the values that a script or a program has written, and that a cluster would refuse.

use foldhash::HashMap;
use krm_core::yaml::{NodeRef, Path, Step};
use krm_core::{Code, Finding, KubeObject};

use super::{Audit, Edit, Found, with_code};
use crate::types::{FieldType, FieldTypes};

impl Audit<'_> {
    pub(super) fn bad_values(&self) -> Vec<Found> {
        let mut found = Vec::new();
        for (number, edit) in self
            .edits
            .iter()
            .enumerate()
            .filter(|(_, edit)| edit.is_unchecked)
        {
            let findings = self.bad_values_of(edit).into_iter();
            found.extend(findings.map(|finding| Found {
                edit: Some(number),
                finding,
            }));
        }
        found
    }

    fn bad_values_of(&self, edit: &Edit<'_>) -> Vec<Finding> {
        let (before, end) = (by_place(edit.before), by_place(self.end));
        let (types, mut faults) = (FieldTypes::of(self.end), Vec::new());
        for new in edit.after.iter().filter(|item| !item.is_local_config()) {
            let (Some(old), Some(last)) = (before.get(&key_of(new)), end.get(&key_of(new))) else {
                continue;
            };
            let mut refused = Vec::new();
            search(
                Some(old.root()),
                new.root(),
                &types.of_resource(new),
                &mut Path::new(),
                &mut refused,
            );
            for (path, reason) in refused {
                let mut fault = Finding::fault(Code::BadValue, reason);
                fault.at(last, &path);
                let is_said =
                    with_code(edit.shown, Code::BadValue).any(|said| said.field == fault.field);
                if last.at(&path) == new.at(&path) && !is_said {
                    faults.push(fault);
                }
            }
        }
        faults
    }
}

/// A resource's place, or its name if it is in no file.
type Key<'a> = (Option<&'a str>, &'a str, Option<usize>, &'a str);

fn key_of(item: &KubeObject) -> Key<'_> {
    (
        item.package(),
        item.file().unwrap_or(item.name()),
        item.index(),
        item.kind(),
    )
}

fn by_place(items: &[KubeObject]) -> HashMap<Key<'_>, &KubeObject> {
    items.iter().map(|item| (key_of(item), item)).collect()
}

/// Adds each scalar of `new` that differs from `old` and does not fit its field.
fn search(
    old: Option<NodeRef<'_>>,
    new: NodeRef<'_>,
    field: &FieldType,
    path: &mut Path,
    refused: &mut Vec<(Path, &'static str)>,
) {
    if !field.is_known() || new.is_null() || old == Some(new) {
        return;
    } else if let Some(text) = new.text() {
        return refused.extend(field.refusal_of(text).map(|reason| (path.clone(), reason)));
    }
    let old_elements: Vec<_> = old.into_iter().flat_map(NodeRef::items).collect();
    let fields = new
        .fields()
        .map(|(key, value)| (Step::from(key), old.and_then(|map| map.get(key)), value));
    let elements = new
        .items()
        .enumerate()
        .map(|(index, value)| (Step::Index(index), old_elements.get(index).copied(), value));
    for (step, old, new) in fields.chain(elements) {
        let child = field.at(std::slice::from_ref(&step));
        path.push(step);
        search(old, new, &child, path, refused);
        path.pop();
    }
}
