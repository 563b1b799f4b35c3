//! Merging one field of a resource, and all that is inside it.

use krm_core::yaml::{Entry, EntryRef, Node, NodeRef, Path, Style};
use krm_core::{Finding, KubeObject, Result, Severity};
use krm_fields::types::FieldType;

use super::{REMOVED_LOCALLY, Referee, comments, lines};

pub(super) const HIDDEN: &str = "(hidden)";
const MAX_SHOWN: usize = 200;

/// A field in one version.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub(super) value: NodeRef<'a>,
    /// A key that is inherited through `<<` has none.
    pub(super) entry: Option<EntryRef<'a>>,
    /// Whether the comments above it count as those of the element or the root that it starts.
    pub(super) lends_its_head: bool,
}

impl<'a> Slot<'a> {
    pub(super) fn of(entry: EntryRef<'a>) -> Self {
        Self {
            value: entry.value(),
            entry: Some(entry),
            lends_its_head: false,
        }
    }

    pub(super) fn field(self, key: &str) -> Option<Self> {
        let has_no_key = self.entry.is_some_and(|entry| entry.key().is_none());
        let is_first = || self.value.entries().next().and_then(|it| it.key()?.text()) == Some(key);
        Some(Self {
            value: self.value.get(key)?,
            entry: self.value.entry(key),
            lends_its_head: has_no_key && is_first(),
        })
    }

    pub(super) fn elements(self) -> Vec<Self> {
        self.value
            .entries()
            .filter(|_| self.value.is_sequence())
            .map(Self::of)
            .collect()
    }

    pub(super) fn to_entry(self) -> Entry {
        self.entry
            .map_or_else(|| Entry::new(self.value.to_node()), EntryRef::to_entry)
    }
}

/// A field in every version that has it.
#[derive(Clone, Copy, Default)]
pub(super) struct Sides<'a> {
    pub(super) base: Option<Slot<'a>>,
    pub(super) rendered: Option<Slot<'a>>,
    pub(super) local: Option<Slot<'a>>,
    pub(super) upstream: Option<Slot<'a>>,
}

/// Equal data, where a bare `yes` differs from a quoted one, as it does for a cluster.
pub(super) fn is_same(a: Option<Slot<'_>>, b: Option<Slot<'_>>) -> bool {
    let data = |slot: Slot<'_>| slot.value.as_yaml_1_1_bool();
    a.map(|it| it.value) == b.map(|it| it.value) && a.map(data) == b.map(data)
}

impl<'a> Sides<'a> {
    fn field(self, key: &str) -> Self {
        let [base, rendered, local, upstream] =
            [self.base, self.rendered, self.local, self.upstream].map(|it| it?.field(key));
        Self {
            base,
            rendered,
            local,
            upstream,
        }
    }

    /// Whether a person has changed the local data, or added a comment to it.
    pub(super) fn is_edited(self) -> bool {
        self.has_edited_data() || comments::are_added(self)
    }

    /// The pipeline may have run with older configs too, so each field may equal either base.
    pub(super) fn has_edited_data(self) -> bool {
        if is_same(self.local, self.base) || is_same(self.local, self.rendered) {
            return false;
        }
        match (self.local, self.base) {
            (Some(local), Some(base)) if local.value.is_mapping() && base.value.is_mapping() => {
                let mut keys = local.value.fields().chain(base.value.fields());
                keys.any(|(key, _)| self.field(key).has_edited_data())
            }
            (Some(local), Some(base))
                if local.value.is_sequence()
                    && base.value.is_sequence()
                    && local.value.len() == base.value.len() =>
            {
                let rendered = self.rendered.map(Slot::elements).unwrap_or_default();
                let mut pairs = local
                    .elements()
                    .into_iter()
                    .zip(base.elements())
                    .enumerate();
                pairs.any(|(at, (local, base))| {
                    Self {
                        base: Some(base),
                        rendered: rendered.get(at).copied(),
                        local: Some(local),
                        upstream: None,
                    }
                    .has_edited_data()
                })
            }
            _ => true,
        }
    }
}

pub(super) enum Outcome {
    /// The local version stays, or stays away.
    Keep,
    Put(Entry),
    Remove,
}

/// Merges one resource.
pub(super) struct Merger<'a> {
    pub(super) referee: &'a mut Referee,
    /// What findings are about: the local resource, if there is one.
    pub(super) resource: &'a KubeObject,
    pub(super) resource_type: FieldType,
    pub(super) path: Path,
}

impl Merger<'_> {
    pub(super) fn merge(&mut self, sides: Sides<'_>) -> Result<Outcome> {
        Ok(match (sides.base, sides.local, sides.upstream) {
            (_, Some(local), Some(upstream)) => {
                let mut entry = local.to_entry();
                let has_new_value =
                    self.merge_value(sides, (local, upstream), entry.value_mut())?;
                let has_new_comments = comments::merge(self, sides, &mut entry);
                if has_new_value || has_new_comments {
                    Outcome::Put(entry)
                } else {
                    Outcome::Keep
                }
            }
            (None, None, Some(upstream)) => Outcome::Put(upstream.to_entry()),
            (Some(_), None, Some(_)) if !is_same(sides.base, sides.upstream) => {
                self.note(Severity::Info, REMOVED_LOCALLY);
                Outcome::Keep
            }
            (Some(_), Some(_), None)
                if !sides.is_edited()
                    || self.conflict("upstream removed this, and it was edited locally", sides) =>
            {
                Outcome::Remove
            }
            _ => Outcome::Keep,
        })
    }

    /// Returns whether `merged`, which starts as the local value, has changed.
    fn merge_value(
        &mut self,
        sides: Sides<'_>,
        (local, upstream): (Slot<'_>, Slot<'_>),
        merged: &mut Node,
    ) -> Result<bool> {
        let all_are = |is: fn(NodeRef<'_>) -> bool| {
            is(local.value)
                && is(upstream.value)
                && sides
                    .base
                    .is_none_or(|it| is(it.value) || it.value.is_null())
        };
        if all_are(|it| it.is_mapping()) {
            return self.merge_fields(sides, (local, upstream), merged);
        } else if all_are(|it| it.is_sequence()) {
            return self.merge_elements(sides, merged);
        } else if is_same(sides.base, sides.upstream) || is_same(sides.local, sides.upstream) {
            return Ok(false);
        }
        if sides.has_edited_data() {
            let texts = [sides.base, sides.local, sides.upstream].map(|it| {
                it?.value
                    .as_str()
                    .filter(|text| text.trim_end().contains('\n'))
            });
            if let [Some(base), Some(own), Some(new)] = texts {
                let text = lines::merge([base, own, new], |_, versions| {
                    self.conflict_of(
                        "both sides changed these lines",
                        versions.map(|text| quoted(&text)),
                    )
                });
                *merged = Node::styled(text, local.value.style().unwrap_or(Style::Literal));
                return Ok(true);
            } else if !self.conflict("both sides changed this", sides) {
                return Ok(false);
            }
        }
        *merged = upstream.value.to_node();
        Ok(true)
    }

    fn merge_fields(
        &mut self,
        sides: Sides<'_>,
        (local, upstream): (Slot<'_>, Slot<'_>),
        merged: &mut Node,
    ) -> Result<bool> {
        let only_local = local
            .value
            .fields()
            .filter(|(key, _)| upstream.value.get(key).is_none());
        let (mut has_changed, mut predecessor) = (false, None);
        for (key, _) in upstream.value.fields().chain(only_local) {
            self.path.push(key);
            let outcome = self.merge(sides.field(key))?;
            self.path.pop();
            has_changed |= !matches!(outcome, Outcome::Keep);
            match outcome {
                Outcome::Keep => {}
                Outcome::Remove => _ = merged.make_mapping()?.remove(key),
                Outcome::Put(entry) => {
                    let fields = merged.make_mapping()?;
                    let entry = if entry.key().is_some() {
                        entry
                    } else {
                        entry.with_key(key)
                    };
                    match fields.position(key) {
                        Some(position) => fields.entries_mut()[position] = entry,
                        None => {
                            let after = predecessor.and_then(|key| fields.position(key));
                            fields.insert_entry(after.map_or(0, |position| position + 1), entry);
                        }
                    }
                }
            }
            if merged.get(key).is_some() {
                predecessor = Some(key);
            }
        }
        Ok(has_changed)
    }

    /// Reports a conflict at the present field, and returns whether upstream wins.
    pub(super) fn conflict(&mut self, reason: &str, sides: Sides<'_>) -> bool {
        if self.path.steps().is_empty() {
            return self.referee.conflict(self.finding(Severity::Error, reason));
        }
        self.conflict_of(
            reason,
            [sides.base, sides.local, sides.upstream].map(|side| shown(side.map(|it| it.value))),
        )
    }

    pub(super) fn conflict_of(&mut self, reason: &str, mut values: [String; 3]) -> bool {
        if krm_core::secrets::holds_a_secret(self.resource) {
            values.fill(HIDDEN.to_owned());
        }
        self.referee
            .conflict(self.finding(Severity::Error, &three_values(reason, &values)))
    }

    pub(super) fn note(&mut self, severity: Severity, message: &str) {
        self.referee.note(self.finding(severity, message));
    }

    fn finding(&self, severity: Severity, message: &str) -> Finding {
        let mut finding = Finding::new(severity, message);
        if self.path.steps().is_empty() {
            finding.about(self.resource)
        } else {
            finding.at(self.resource, &self.path)
        };
        finding
    }
}

pub(super) fn three_values(reason: &str, [base, local, upstream]: &[String; 3]) -> String {
    format!("{reason}: the base has {base}, local has {local}, and upstream has {upstream}")
}

pub(super) fn shown(value: Option<NodeRef<'_>>) -> String {
    match value {
        None => "nothing".to_owned(),
        Some(value) if value.as_str().is_some() => quoted(value.as_str().unwrap_or_default()),
        Some(value) => {
            let json = krm_core::json::indented(value).unwrap_or_default();
            shortened(Vec::from_iter(json.lines().map(str::trim)).join(" "))
        }
    }
}

pub(super) fn quoted(text: &str) -> String {
    shortened(format!("{text:?}"))
}

fn shortened(mut text: String) -> String {
    if text.len() > MAX_SHOWN {
        text.truncate(text.floor_char_boundary(MAX_SHOWN));
        text += "...";
    }
    text
}
