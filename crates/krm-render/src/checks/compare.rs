//! Where two lists of resources differ.

use std::collections::{BTreeMap, BTreeSet};

use krm_core::KubeObject;
use krm_core::host::is_unedited;
use krm_core::yaml::{NodeRef, Path, Step};

/// Where an item is. An item without an index is known by its identity.
fn place(item: &KubeObject) -> impl Ord {
    let identity = (item.kind(), item.namespace(), item.name());
    (item.package(), item.file(), item.index().ok_or(identity))
}

/// The old and the new item of each place that was edited. A side without one is `None`.
pub(crate) fn edited_pairs<'a>(
    before: &'a [KubeObject],
    after: &'a [KubeObject],
) -> impl Iterator<Item = [Option<&'a KubeObject>; 2]> {
    let mut pairs = BTreeMap::<_, [Option<&KubeObject>; 2]>::new();
    for (side, items) in [before, after].into_iter().enumerate() {
        for item in items {
            pairs.entry(place(item)).or_default()[side] = Some(item);
        }
    }
    pairs
        .into_values()
        .filter(|pair| !matches!(pair, [Some(old), Some(new)] if is_unedited(old, new)))
}

pub(crate) fn is_same(before: &[KubeObject], after: &[KubeObject]) -> bool {
    before.len() == after.len() && edited_pairs(before, after).next().is_none()
}

/// A field whose data differs between two lists.
pub(crate) struct Difference<'a> {
    /// The resource in the first list, or in the second if only that list has it.
    pub(crate) item: &'a KubeObject,
    pub(crate) path: Path,
    /// Whether each list has the field.
    is_present: [bool; 2],
}

impl Difference<'_> {
    /// How the second list, which is an image's output, differs here.
    pub(crate) fn in_the_image(&self) -> &'static str {
        match self.is_present {
            [false, _] => "is only in the image's output",
            [_, false] => "is not in the image's output",
            _ => "differs",
        }
    }
}

pub(crate) fn differences<'a>(
    first: &'a [KubeObject],
    second: &'a [KubeObject],
) -> Vec<Difference<'a>> {
    let mut found = Vec::new();
    for pair in edited_pairs(first, second) {
        if let Some(item) = pair[0].or(pair[1]) {
            let roots = pair.map(|item| item.map(KubeObject::root));
            compare(roots, &mut Path::new(), &mut |path, is_present| {
                found.push(Difference {
                    item,
                    path: path.clone(),
                    is_present,
                });
            });
        }
    }
    found
}

fn compare(
    pair: [Option<NodeRef<'_>>; 2],
    trail: &mut Path,
    report: &mut dyn FnMut(&Path, [bool; 2]),
) {
    let mut descend = |step: Step, pair| {
        trail.push(step);
        compare(pair, trail, report);
        trail.pop();
    };
    match pair {
        [a, b] if a == b => {}
        [Some(a), Some(b)] if a.is_mapping() && b.is_mapping() => {
            let [a, b] = [a, b].map(|map| {
                let keyed = map
                    .pairs()
                    .filter_map(|(key, value)| Some((key.text()?, value)));
                keyed.collect::<BTreeMap<_, _>>()
            });
            for &key in a.keys().chain(b.keys()).collect::<BTreeSet<_>>() {
                descend(key.into(), [a.get(key).copied(), b.get(key).copied()]);
            }
        }
        [Some(a), Some(b)] if a.is_sequence() && b.is_sequence() && a.len() == b.len() => {
            for (index, (a, b)) in a.items().zip(b.items()).enumerate() {
                descend(index.into(), [Some(a), Some(b)]);
            }
        }
        _ => report(trail, pair.map(|side| side.is_some())),
    }
}
