//! Which anchors have been written, and so which aliases can stay.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::NodeRef;
use crate::layout::Layout;
use crate::source::{Shape, SlotId, Source};

struct Written<'a> {
    /// As it was written, which may differ from its source.
    node: NodeRef<'a>,
    part: usize,
}

#[derive(Default)]
pub(super) struct Anchors<'a> {
    latest: HashMap<&'a str, Written<'a>>,
    /// The source whose `%TAG` directives head the document.
    directives: Option<&'a Source>,
    /// The number of the element, of a sequence that keeps them apart, that is being written. 0 outside one.
    part: usize,
    parts: usize,
    /// Where that element came from.
    part_origin: Option<Layout<'a>>,
    /// A copy is being written, such as an expanded alias. It takes no anchors.
    pub(super) is_copying: bool,
    /// An alias stays even if its anchor has been edited.
    pub(super) aliases_follow: bool,
}

impl<'a> Anchors<'a> {
    pub(super) fn in_document(directives: Option<&'a Source>, aliases_follow: bool) -> Self {
        Self {
            directives,
            aliases_follow,
            ..Self::default()
        }
    }

    pub(super) fn enter_part(&mut self, origin: Option<Layout<'a>>) {
        self.parts += 1;
        (self.part, self.part_origin) = (self.parts, origin);
    }

    pub(super) fn leave_part(&mut self) {
        (self.part, self.part_origin) = (0, None);
    }

    /// Whether an alias, written now, would still have its value.
    pub(super) fn resolves(&self, source: &Arc<Source>, alias: SlotId) -> bool {
        let target = source.resolve(alias);
        let Some(written) = self.written(source, target) else {
            return false;
        };
        let crossed_before = self.part_origin.is_some_and(|origin| {
            Arc::ptr_eq(origin.source, source)
                && origin.slots().contains(&alias)
                && !origin.slots().contains(&target)
        });
        (written.part == self.part || self.part == 0 || crossed_before)
            && (self.aliases_follow || written.node == NodeRef::parsed(source, target))
    }

    /// The latest anchor with the name of this one, if it is this one.
    fn written(&self, source: &Arc<Source>, id: SlotId) -> Option<&Written<'a>> {
        let written = self.latest.get(source.anchor(id)?)?;
        written.node.came_from(source, id).then_some(written)
    }

    /// Whether a node's anchor and tag can be written as they were. A second copy of a node loses the anchor.
    pub(super) fn keeps_properties(&self, source: &Arc<Source>, id: SlotId) -> bool {
        self.keeps_tag(source, id) && (source.anchor(id).is_none() || self.keeps_anchor(source, id))
    }

    fn keeps_anchor(&self, source: &Arc<Source>, id: SlotId) -> bool {
        !self.is_copying
            && self
                .written(source, id)
                .is_none_or(|written| written.part != self.part)
    }

    pub(super) fn keeps_tag(&self, source: &Source, id: SlotId) -> bool {
        source.tag(id).is_none_or(|tag| !tag.needs_directive)
            || self.directives.is_some_and(|own| std::ptr::eq(own, source))
    }

    /// Records a node's anchor, and returns it, if it is to be written.
    pub(super) fn define(&mut self, node: NodeRef<'a>) -> Option<&'a str> {
        let (source, id) = node.origin()?;
        let name = source
            .anchor(id)
            .filter(|_| self.keeps_anchor(source, id))?;
        let part = self.part;
        self.latest.insert(name, Written { node, part });
        Some(name)
    }

    /// Whether the text of some whole subtrees means the same here. If so their anchors are recorded.
    pub(super) fn admit_copy(&mut self, source: &'a Arc<Source>, slots: Range<SlotId>) -> bool {
        let tops = std::iter::successors(Some(slots.start), |&id| {
            Some(source.after(id)).filter(|&id| id < slots.end)
        });
        if !tops.into_iter().any(|id| source.is_linked(id)) {
            return true;
        }
        let linked = || slots.clone().filter(|&id| source.is_linked(id));
        let is_safe = linked().all(|id| match source.slot(id).shape {
            Shape::Alias => slots.contains(&source.resolve(id)) || self.resolves(source, id),
            _ => self.keeps_properties(source, id),
        });
        if is_safe {
            linked().for_each(|id| _ = self.define(NodeRef::parsed(source, id)));
        }
        is_safe
    }
}
