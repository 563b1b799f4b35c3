//! Builds the tape from events, with the exact spans that [`Slot`] promises, and applies the limits.

use std::collections::HashMap;
use std::ops::Range;

use super::Fault;
use crate::limits::{ALIAS_BUDGET, BYTES_PER_NODE, MAX_DEPTH, too_deep};
use crate::lookup::are_simple_keys;
use crate::source::{Decoded, DocumentSpan, Properties, Shape, Slot, SlotId, Tag, Tape};
use crate::text;

pub(super) struct BlockHeader {
    pub(super) span: Range<usize>,
    pub(super) content_indent: usize,
    pub(super) keeps: bool,
    pub(super) strips: bool,
}

/// What is known of the keys of a collection.
#[derive(Clone, Copy)]
pub(super) enum Keys {
    /// It is a sequence.
    None,
    Simple,
    Unknown,
}

/// The size of a subtree with its aliases expanded.
#[derive(Clone, Copy, Default)]
struct Extent {
    weight: usize,
    height: usize,
}

/// A collection that is still open.
struct Frame {
    id: SlotId,
    shape: Shape,
    /// The end of the last child, or where the first may start.
    cursor: usize,
    children: usize,
    column: usize,
    weight_before: usize,
    height: usize,
}

impl Frame {
    fn expects_value(&self) -> bool {
        self.shape.is_mapping() && self.children % 2 == 1
    }
}

#[derive(Default)]
pub(super) struct Builder<'a> {
    text: &'a str,
    tape: Tape,
    open: Vec<Frame>,
    /// Where the current document's root may start.
    root_cursor: usize,
    anchored: HashMap<SlotId, Extent>,
    weight: usize,
    last_scalar: Extent,
    alias_budget: usize,
}

impl<'a> Builder<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            alias_budget: ALIAS_BUDGET + text.len(),
            ..Self::default()
        }
    }

    /// For the scanner, which knows every span itself, and so leaves no collection [open](Self::open) here.
    pub(super) fn for_scanner(text: &'a str) -> Self {
        /// Lists of resources have a value in about this many bytes.
        const BYTES_PER_VALUE: usize = 12;
        let mut builder = Self::new(text);
        builder.tape.slots.reserve(text.len() / BYTES_PER_VALUE);
        builder
    }

    pub(super) fn start_document(&mut self, marker: Option<usize>) {
        let mut start = 0;
        if let Some(previous) = self.tape.documents.last_mut() {
            if !previous.has_end_marker {
                previous.end = marker.unwrap_or(previous.end);
            }
            start = previous.end;
        }
        self.root_cursor = marker.map_or(start, |marker| marker + "---".len());
        let root = self.next_id();
        self.tape.documents.push(DocumentSpan {
            start,
            marker,
            root,
            end: self.text.len(),
            has_end_marker: false,
        });
    }

    pub(super) fn end_document(&mut self, marker: Option<usize>) {
        if let (Some(document), Some(marker)) = (self.tape.documents.last_mut(), marker) {
            document.end = text::next_line(self.text, marker);
            document.has_end_marker = true;
        }
    }

    pub(super) fn value_count(&self) -> usize {
        self.tape.slots.len()
    }

    pub(super) fn finish(mut self) -> Tape {
        if self.tape.documents.is_empty() {
            self.start_document(None);
            self.scalar(Shape::Omitted, self.text.len()..self.text.len(), 0);
        }
        if let Some(last) = self.tape.documents.last_mut() {
            last.end = self.text.len();
        }
        self.tape
    }

    pub(super) fn omitted(&mut self) {
        let offset = self.after_indicator();
        self.scalar(Shape::Omitted, offset..offset, 0);
    }

    pub(super) fn flow_scalar(&mut self, shape: Shape, span: Range<usize>, value: &str) {
        let quotes = usize::from(shape != Shape::Plain);
        let written = &self.text[span.start + quotes..span.end - quotes];
        let is_slice = written == value;
        self.scalar(shape, span, value.len());
        if !is_slice {
            self.store_decoded(value, 0, false);
        }
    }

    /// A scalar whose value is its text, less any quotes. It gets no weight, because only the scanner
    /// calls this, and that reads no aliases.
    #[inline(always)]
    pub(super) fn verbatim(&mut self, shape: Shape, span: Range<usize>) {
        self.push(shape, span);
    }

    /// Starts a collection of the scanner. `is_value` tells whether it stands under a key.
    #[inline(always)]
    pub(super) fn start(&mut self, shape: Shape, start: usize, is_value: bool) -> SlotId {
        let id = self.next_id();
        self.push(shape, start..start).is_marked = is_value;
        id
    }

    /// Ends a collection. Its keys are compared only if they are not known to be simple.
    #[inline(always)]
    pub(super) fn end(&mut self, id: SlotId, end: usize, keys: Keys) {
        let link = self.next_id();
        let has_simple_keys = match keys {
            Keys::None => false,
            Keys::Simple => true,
            Keys::Unknown => are_simple_keys(self.text, &self.tape.slots, id),
        };
        let slot = &mut self.tape.slots[id as usize];
        (slot.end, slot.link, slot.has_simple_keys) = (end as u32, link, has_simple_keys);
    }

    /// `scanned_to` may lie past trailing blank lines, and in the indentation of the next line. Returns the scalar's end.
    pub(super) fn block_scalar(
        &mut self,
        header: &BlockHeader,
        scanned_to: usize,
        value: &str,
    ) -> usize {
        let text = self.text;
        let body = text::next_line(text, header.span.start);
        let has_content = value.bytes().any(|byte| byte != b'\n');
        let mut end = if scanned_to == text.len() {
            scanned_to
        } else {
            text::line_start(text, scanned_to)
        }
        .max(body);
        while end > body {
            let start = text::line_start(text, text.floor_char_boundary(end - 1));
            let line = &text[start..end];
            let is_content = !text::is_blank(line)
                || has_content
                    && text::indent(line) >= header.content_indent
                    && text::without_break(line).len() > header.content_indent;
            if is_content || header.keeps && line.ends_with('\n') {
                break;
            }
            end = start;
        }
        if end > body && !text::at_line_start(text, end) && !header.strips {
            self.tape.unterminated_header = Some(header.span.clone());
        }
        let shape = if text.as_bytes()[header.span.start] == b'|' {
            Shape::Literal
        } else {
            Shape::Folded
        };
        // With no content yet, the first line deeper than the parent would set the indentation.
        let content_indent = if has_content {
            header.content_indent
        } else {
            self.open.last().map_or(0, |parent| parent.column + 1)
        };
        self.scalar(shape, header.span.start..end, value.len());
        self.store_decoded(value, content_indent, header.keeps);
        end
    }

    pub(super) fn alias(&mut self, span: Range<usize>, target: SlotId) -> Result<(), Fault> {
        let (offset, written) = (span.start, &self.text[span.clone()]);
        let refuse = |message: String| Fault { offset, message };
        let extent = *self.anchored.get(&target).ok_or_else(|| {
            refuse(format!(
                "the alias `{written}` is inside its own anchor, so the value would be endless"
            ))
        })?;
        self.alias_budget = self.alias_budget.checked_sub(extent.weight).ok_or_else(|| {
            refuse(format!(
                "aliases expand to more than {} nodes at `{written}`; use fewer aliases of aliases",
                ALIAS_BUDGET + self.text.len()
            ))
        })?;
        if self.open.len() + extent.height > MAX_DEPTH {
            return Err(refuse(format!("{} with `{written}` expanded", too_deep())));
        }
        self.weight += extent.weight;
        let end = span.end;
        self.push(Shape::Alias, span).link = target;
        self.mark_linked();
        self.child_ended(end, extent.height);
        Ok(())
    }

    pub(super) fn open(&mut self, shape: Shape, reported_start: usize) -> Result<(), Fault> {
        let in_mapping = self
            .open
            .last()
            .is_some_and(|parent| parent.shape.is_mapping());
        // A sequence at its key's column is reported after its dash.
        let start = if shape == Shape::BlockSequence && in_mapping {
            self.first_dash()
        } else {
            reported_start
        };
        let column = if shape.is_block_collection() {
            text::column(self.text, start)
        } else {
            0
        };
        if self.open.len() == MAX_DEPTH {
            return Err(Fault {
                offset: start,
                message: too_deep().to_string(),
            });
        }
        let is_value = self.open.last().is_some_and(Frame::expects_value);
        let id = self.start(shape, start, is_value);
        self.open.push(Frame {
            id,
            shape,
            cursor: start + usize::from(matches!(shape, Shape::FlowMapping | Shape::FlowSequence)),
            children: 0,
            column,
            weight_before: self.weight,
            height: 0,
        });
        self.weight += 1;
        Ok(())
    }

    /// `reported_at` is the closing bracket, if there is one.
    pub(super) fn close(&mut self, reported_at: usize) {
        let Some(frame) = self.open.pop() else { return };
        let end = match frame.shape {
            Shape::FlowPair => frame.cursor,
            Shape::FlowMapping | Shape::FlowSequence => reported_at + 1,
            _ => {
                let least_indent = self.open.last().map_or(0, |parent| parent.column + 1);
                past_foot_comments(
                    self.text,
                    text::finish_line(self.text, frame.cursor),
                    least_indent,
                )
            }
        };
        let keys = if frame.shape.is_mapping() {
            Keys::Unknown
        } else {
            Keys::None
        };
        self.end(frame.id, end, keys);
        let extent = Extent {
            weight: self.weight - frame.weight_before,
            height: frame.height + 1,
        };
        if self.tape.slots[frame.id as usize].has_properties {
            self.anchored.insert(frame.id, extent);
        }
        self.child_ended(end, extent.height);
    }

    /// Gives the latest node an anchor.
    pub(super) fn anchor(&mut self, span: Range<usize>) -> SlotId {
        let id = self.next_id() - 1;
        let end = span.end;
        self.latest_properties(end).anchor = Some(span);
        if !self.tape.slots[id as usize].shape.is_collection() {
            self.anchored.insert(id, self.last_scalar);
        }
        self.mark_linked();
        id
    }

    /// Gives the latest node a tag.
    pub(super) fn tag(&mut self, tag: Tag) {
        if tag.needs_directive {
            self.mark_linked();
        }
        let end = tag.span.end;
        self.latest_properties(end).tag = Some(tag);
    }

    fn latest_properties(&mut self, property_end: usize) -> &mut Properties {
        let id = self.next_id() - 1;
        let slot = &mut self.tape.slots[id as usize];
        if slot.shape == Shape::Omitted && slot.end() < property_end {
            (slot.start, slot.end) = (property_end as u32, property_end as u32);
            if let Some(parent) = self.open.last_mut() {
                parent.cursor = property_end;
            }
        }
        if !std::mem::replace(&mut slot.has_properties, true) {
            self.tape.properties.push(Properties {
                slot: id,
                ..Properties::default()
            });
        }
        let last = self.tape.properties.len() - 1;
        &mut self.tape.properties[last]
    }

    fn mark_linked(&mut self) {
        let latest = self.next_id() - 1;
        for id in self.open.iter().map(|frame| frame.id).chain([latest]) {
            if self.tape.linked.last() < Some(&id) {
                self.tape.linked.push(id);
            }
        }
    }

    fn next_id(&self) -> SlotId {
        self.tape.slots.len() as SlotId
    }

    #[inline(always)]
    fn push(&mut self, shape: Shape, span: Range<usize>) -> &mut Slot {
        let (start, end) = (span.start as u32, span.end as u32);
        self.tape.slots.push_mut(Slot {
            shape,
            has_properties: false,
            has_simple_keys: false,
            is_marked: false,
            start,
            end,
            link: 0,
        })
    }

    fn scalar(&mut self, shape: Shape, span: Range<usize>, length: usize) {
        self.last_scalar.weight = 1 + length / BYTES_PER_NODE;
        self.weight += self.last_scalar.weight;
        self.child_ended(span.end, 0);
        self.push(shape, span);
    }

    fn store_decoded(&mut self, value: &str, content_indent: usize, keeps_blank_lines: bool) {
        let tape = &mut self.tape;
        if let Some(slot) = tape.slots.last_mut() {
            (slot.is_marked, slot.link) = (true, tape.decoded.len() as u32);
        }
        let start = tape.decoded_text.len();
        tape.decoded_text.push_str(value);
        tape.decoded.push(Decoded {
            value: start..tape.decoded_text.len(),
            content_indent,
            keeps_blank_lines,
        });
    }

    fn child_ended(&mut self, end: usize, height: usize) {
        if let Some(parent) = self.open.last_mut() {
            parent.cursor = end;
            parent.children += 1;
            parent.height = parent.height.max(height);
        }
    }

    /// Just past the `-`, `?` or `:` that introduces the next node, or where it would be.
    fn after_indicator(&self) -> usize {
        let Some(parent) = self.open.last() else {
            return self.root_cursor;
        };
        let (text, bytes) = (self.text, self.text.as_bytes());
        let mut next = text::skip_trivia(text, parent.cursor);
        if parent.expects_value() {
            let is_ours = match parent.shape {
                Shape::BlockMapping => {
                    text::is_indicator(text, next, b':')
                        && text::column(text, next) >= parent.column
                }
                _ => bytes.get(next) == Some(&b':'),
            };
            return if is_ours { next + 1 } else { parent.cursor };
        }
        if bytes.get(next) == Some(&b',') {
            next = text::skip_trivia(text, next + 1);
        }
        next + usize::from(matches!(bytes.get(next), Some(b'-' | b'?')))
    }

    fn first_dash(&self) -> usize {
        let mut offset = text::skip_trivia(self.text, self.after_indicator());
        while self.text[offset..].starts_with(['&', '!']) {
            let length = self.text[offset..]
                .bytes()
                .take_while(|byte| !byte.is_ascii_whitespace())
                .count();
            offset = text::skip_trivia(self.text, offset + length);
        }
        offset
    }
}

/// Comments indented deeper than the parent's entries belong to the collection that ends at `end`.
pub(super) fn past_foot_comments(text: &str, mut end: usize, least_indent: usize) -> usize {
    let mut line = end;
    loop {
        let rest = &text[line..];
        match text::trim_start(rest).as_bytes().first() {
            Some(b'\r' | b'\n') => line = text::next_line(text, line),
            Some(b'#') if text::indent(rest) >= least_indent => {
                line = text::next_line(text, line);
                end = line;
            }
            _ => return end,
        }
    }
}
