//! Bringing a changed copy of a tree back into the original.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use crate::compare::{Numbers, equal, fingerprint};
use crate::{Entry, EntryRef, Mapping, Node, NodeRef, Sequence};

/// How much of a value the `before` of a merge shows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum View {
    /// Everything, so pairing the wrong elements can only misplace a comment.
    Whole,
    /// Perhaps only some fields, so pairing the wrong elements would move data between them.
    Partial,
}

impl Node {
    /// Makes the data equal to `new`, and keeps the text of all that is equal already.
    ///
    /// Existing keys keep their order and comments, and new ones go last. An element of a sequence is matched with an
    /// equal one, else with one of the same `name`, else with the next that is left over.
    pub fn update(&mut self, new: NodeRef<'_>) {
        let old = self.clone();
        self.merge(old.view(), new, View::Whole);
    }

    /// Applies only the differences between `before` and `after`. What neither mentions stays, so `before` may be a
    /// partial view of this value, such as a struct with a few of its fields.
    ///
    /// An element of a sequence keeps what the view does not show only if it is still the same
    /// element: it has the same `name`, or it is in the same place and only its name has changed.
    /// Elements without names are recognized by a value that no other has, or else by their place.
    pub fn patch(&mut self, before: NodeRef<'_>, after: NodeRef<'_>) {
        self.merge(before, after, View::Partial);
    }

    fn merge(&mut self, before: NodeRef<'_>, after: NodeRef<'_>, view: View) {
        if equal(before, after, Numbers::ByValue) {
            return;
        }
        if before.is_mapping() && after.is_mapping() {
            // A default of `before` may stand for a field that is null here.
            if let Ok(mapping) = self.make_mapping() {
                return patch_mapping(mapping, before, after, view);
            }
        } else if after.is_sequence() && self.view().is_sequence() {
            if !before.is_sequence() || before.len() != self.view().len() {
                return self.update(after);
            }
            if let Some(sequence) = self.as_sequence_mut() {
                return patch_sequence(sequence, before, after, view);
            }
        }
        self.set(after);
    }
}

impl Entry {
    /// As [`Node::update`], and takes over the comments that `new` adds or changes. One that it lacks stays, since many
    /// programs drop comments.
    pub fn update(&mut self, new: EntryRef<'_>) {
        let old_text = self.value.view().origin().map(|(source, _)| source.clone());
        self.value.update(new.value());
        let old_text = old_text.as_ref().map_or("", |source| &source.text);
        self.adopt_comments(new, None, old_text);
    }

    /// Printers move the comments between entries, so one that was anywhere in `old_text` is not new.
    /// `opened` is the entry whose value starts with `new`. The lines above the two can be the same lines.
    fn adopt_comments(&mut self, new: EntryRef<'_>, opened: Option<EntryRef<'_>>, old_text: &str) {
        let own_head = self.view().head_comment().unwrap_or_default();
        if new
            .head_lines()
            .any(|line| !own_head.contains(line) && !old_text.contains(line))
        {
            self.set_head_comment(new.head_comment().as_deref());
        }
        if let Some(comment) = new.line_comment() {
            let above = opened
                .into_iter()
                .chain([new])
                .flat_map(EntryRef::head_lines);
            self.replace_line_comment(comment, above);
        }
        if self.value.view().is_alias() || !new.value().may_have_comment("#") {
            return;
        }
        for (index, child) in new.value().entries().enumerate() {
            let own = match child.key().and_then(NodeRef::text) {
                Some(key) => self
                    .value
                    .as_mapping_mut()
                    .and_then(|map| map.position(key).map(|at| &mut map.0.entries[at])),
                None => self
                    .value
                    .as_sequence_mut()
                    .and_then(|list| list.entries_mut().get_mut(index)),
            };
            if let Some(own) = own {
                own.adopt_comments(child, (index == 0).then_some(new), old_text);
            }
        }
    }

    /// A program may move the old comment `above` the line, to make room for its own.
    fn replace_line_comment<'a>(
        &mut self,
        comment: &str,
        mut above: impl Iterator<Item = &'a str>,
    ) {
        let own = self.view();
        if let Some(old) = own.line_comment()
            && old != comment
            && above.any(|line| line == old)
            && own.head_lines().all(|line| line != old)
        {
            let mut lines: Vec<_> = own.head_lines().collect();
            lines.push(old);
            let head = lines.join("\n");
            self.set_head_comment(Some(&head));
        }
        self.set_line_comment(Some(comment));
    }
}

fn patch_mapping(mapping: &mut Mapping, before: NodeRef<'_>, after: NodeRef<'_>, view: View) {
    let mut pairs = before.pairs().chain(after.pairs());
    if pairs.any(|(key, _)| key.text().is_none()) {
        // Keys that are collections cannot be addressed one by one.
        *mapping.rearrange() = after.entries().map(EntryRef::to_entry).collect();
        return;
    }
    let old: HashMap<_, _> = before.fields().collect();
    let kept: HashSet<_> = after.fields().map(|(name, _)| name).collect();
    mapping.remove_keys(old.keys().copied().filter(|name| !kept.contains(name)));
    let mut written: Option<HashMap<_, _>> = None;
    for (key, new) in after.pairs() {
        let name = key.text().unwrap_or_default();
        let old = old.get(name).copied();
        if old.is_some_and(|old| equal(old, new, Numbers::ByValue)) {
            continue;
        }
        match (mapping.get_mut(name), old) {
            (Some(node), Some(old)) => node.merge(old, new, view),
            (Some(node), None) => node.update(new),
            (None, _) => {
                let written = written.get_or_insert_with(|| {
                    let with_name = |entry| (EntryRef::key(entry).and_then(NodeRef::text), entry);
                    after.entries().map(with_name).collect()
                });
                let inherited = EntryRef::bare(Some(key), new);
                mapping.append(written.get(&Some(name)).unwrap_or(&inherited).to_entry());
            }
        }
    }
}

fn patch_sequence(sequence: &mut Sequence, before: NodeRef<'_>, after: NodeRef<'_>, view: View) {
    let (old, new): (Vec<_>, Vec<_>) = (before.items().collect(), after.items().collect());
    let mut pairing = Pairing {
        old: &old,
        new: &new,
        is_taken: vec![false; old.len()],
        partner: vec![None; new.len()],
    };
    pairing.pair_by(|item| Some(fingerprint(item)));
    pairing.pair_by(|item| item.get("name")?.text());
    // Two elements with different names are different things, and must not trade comments.
    let has_same_length = old.len() == new.len();
    if view == View::Partial {
        pairing.pair_by_unique_value();
        pairing.pair_in_place(|old, new| match (old.get("name"), new.get("name")) {
            (None, None) => has_same_length,
            _ => differ_only_in_name(old, new),
        });
    }
    pairing.pair_by(|item| {
        let is_unnamed = item.get("name").is_none();
        let may_pair = match view {
            View::Whole => has_same_length || is_unnamed,
            View::Partial => !has_same_length && is_unnamed,
        };
        may_pair.then_some(())
    });

    let mut entries: Vec<Option<Entry>> = std::mem::take(sequence.entries_mut())
        .into_iter()
        .map(Some)
        .collect();
    for (partner, new) in pairing.partner.into_iter().zip(after.entries()) {
        let reused = partner.and_then(|index| {
            let mut entry = entries[index].take()?;
            entry.value_mut().merge(old[index], new.value(), view);
            Some(entry)
        });
        sequence
            .entries_mut()
            .push(reused.unwrap_or_else(|| new.to_entry()));
    }
}

fn differ_only_in_name(old: NodeRef<'_>, new: NodeRef<'_>) -> bool {
    let others = |item| {
        let values = values_of(item).filter(|(key, _)| *key != Some("name"));
        values.collect::<HashSet<_>>()
    };
    others(old) == others(new)
}

/// Each key of a mapping, with the fingerprint of its value.
fn values_of(item: NodeRef<'_>) -> impl Iterator<Item = (Option<&str>, u64)> {
    item.pairs()
        .map(|(key, value)| (key.text(), fingerprint(value)))
}

/// Which old element each new one continues.
struct Pairing<'s, 'a> {
    old: &'s [NodeRef<'a>],
    new: &'s [NodeRef<'a>],
    is_taken: Vec<bool>,
    partner: Vec<Option<usize>>,
}

impl<'a> Pairing<'_, 'a> {
    fn pair(&mut self, old: usize, new: usize) {
        if !self.is_taken[old] && self.partner[new].is_none() {
            self.is_taken[old] = true;
            self.partner[new] = Some(old);
        }
    }

    /// Pairs the elements still single that have the same position and pass a test.
    fn pair_in_place(&mut self, is_same: impl Fn(NodeRef<'a>, NodeRef<'a>) -> bool) {
        for index in 0..self.old.len().min(self.new.len()) {
            if self.partner[index].is_none() && is_same(self.old[index], self.new[index]) {
                self.pair(index, index);
            }
        }
    }

    /// Pairs elements without a name that share a value, such as a port, which no other old
    /// element has.
    fn pair_by_unique_value(&mut self) {
        let unnamed = |items: &[NodeRef<'a>]| -> Vec<(usize, NodeRef<'a>)> {
            let all = items.iter().copied().enumerate();
            all.filter(|(_, item)| item.get("name").is_none()).collect()
        };
        let mut owners = HashMap::new();
        for (index, item) in unnamed(self.old) {
            for value in values_of(item) {
                owners
                    .entry(value)
                    .and_modify(|owner| *owner = None)
                    .or_insert(Some(index));
            }
        }
        for (index, item) in unnamed(self.new) {
            for value in values_of(item) {
                if let Some(&Some(owner)) = owners.get(&value) {
                    self.pair(owner, index);
                }
            }
        }
    }

    /// Pairs, in order, the elements still single that have the same `likeness`.
    fn pair_by<K: Eq + Hash>(&mut self, likeness: impl Fn(NodeRef<'a>) -> Option<K>) {
        let mut single: HashMap<K, VecDeque<usize>> = HashMap::new();
        for old in 0..self.old.len() {
            if !self.is_taken[old]
                && let Some(key) = likeness(self.old[old])
            {
                single.entry(key).or_default().push_back(old);
            }
        }
        for new in 0..self.new.len() {
            if self.partner[new].is_none()
                && let Some(key) = likeness(self.new[new])
                && let Some(old) = single.get_mut(&key).and_then(VecDeque::pop_front)
            {
                self.pair(old, new);
            }
        }
    }
}
