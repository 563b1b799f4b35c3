//! Which resource of a step's output continues which of its input.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use krm_core::KubeObject;
use krm_core::annotations::GENERATED_BY;

/// For each item that the step edited, by its position in `after`, what it was `before`.
pub(super) fn edited<'a>(
    before: &'a [KubeObject],
    after: &'a [KubeObject],
) -> HashMap<usize, &'a KubeObject> {
    let stamps = |items: &[KubeObject]| -> HashSet<_> {
        items.iter().filter_map(KubeObject::stamp_number).collect()
    };
    let is_in = |stamps: &HashSet<_>, item: &KubeObject| {
        item.stamp_number().is_some_and(|it| stamps.contains(&it))
    };
    let (old_stamps, new_stamps) = (stamps(before), stamps(after));
    let numbered = after.iter().enumerate();
    let mut pairing = Pairing {
        old: before.iter().filter(|it| !is_in(&new_stamps, it)).collect(),
        new: numbered.filter(|(_, it)| !is_in(&old_stamps, it)).collect(),
        pairs: HashMap::new(),
    };
    // A step may rename a resource or move it to another file. The surest likeness goes first.
    pairing.pair_by(|item| match item.annotation(GENERATED_BY) {
        Some(mark) => (Some((item.package(), item.kind(), mark)), None),
        None => (None, Some((item.place(), item.id()))),
    });
    pairing.pair_by(|item| (item.place(), item.id()));
    pairing.pair_by(|item| (item.package(), item.id()));
    pairing.pair_by(|item| (item.place(), item.kind()));
    pairing.pair_by(KubeObject::id);
    pairing.pair_by(|item| (item.package(), item.kind(), item.name()));
    pairing.pairs
}

struct Pairing<'a> {
    /// The items of each side that have no partner yet.
    old: Vec<&'a KubeObject>,
    new: Vec<(usize, &'a KubeObject)>,
    pairs: HashMap<usize, &'a KubeObject>,
}

impl<'a> Pairing<'a> {
    fn pair_by<K: Eq + Hash>(&mut self, likeness: impl Fn(&'a KubeObject) -> K) {
        let mut waiting = HashMap::<K, VecDeque<usize>>::new();
        for (at, old) in self.old.iter().enumerate() {
            waiting.entry(likeness(old)).or_default().push_back(at);
        }
        let mut is_single = vec![true; self.old.len()];
        for &(position, new) in &self.new {
            if let Some(at) = waiting
                .get_mut(&likeness(new))
                .and_then(VecDeque::pop_front)
            {
                is_single[at] = false;
                self.pairs.insert(position, self.old[at]);
            }
        }
        let mut is_single = is_single.into_iter();
        self.old.retain(|_| is_single.next() == Some(true));
        self.new
            .retain(|(position, _)| !self.pairs.contains_key(position));
    }
}
