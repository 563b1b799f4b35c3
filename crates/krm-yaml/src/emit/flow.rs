//! Writing values that do not need lines of their own: flow collections, JSON, aliases and most scalars.

use std::ops::Range;
use std::sync::Arc;

use super::scalar::Syntax;
use super::{Emitter, INDENT, shift_between};
use crate::layout::{Layout, Layouts, Setting};
use crate::source::{Shape, SlotId, Source};
use crate::view::View;
use crate::{EntryRef, NodeRef, Result, Style, text};

/// Readers look this far for the colon after a key, even if every byte is escaped.
const MAX_SIMPLE_KEY_WIDTH: usize = 1000;

/// The habits of the surrounding text, which new text follows.
#[derive(Clone, Copy)]
pub(super) struct FlowStyle {
    syntax: Syntax,
    /// The indentation of the line that the value starts on or, failing that, one that any reader accepts.
    indent: usize,
    /// How much deeper each level is, in JSON with an entry on each line.
    step: Option<usize>,
    /// JSON with no space after colons and commas.
    is_tight: bool,
}

impl FlowStyle {
    pub(super) fn under_block(indent: usize) -> Self {
        Self {
            syntax: Syntax::Block,
            indent,
            step: None,
            is_tight: false,
        }
    }

    /// For an entry that a comment pushes to a line of its own. At column 0 its text could be a document marker.
    fn entry_indent(self) -> usize {
        self.indent.max(1)
    }

    fn space(self) -> &'static str {
        if self.is_tight { "" } else { " " }
    }
}

/// The brackets and gaps of a flow collection that had entries in its source.
struct Brackets<'a> {
    source: &'a Arc<Source>,
    id: SlotId,
    first: Layout<'a>,
    last: Layout<'a>,
    shift: isize,
}

impl<'a> Brackets<'a> {
    fn closing(&self) -> Range<usize> {
        self.last.flow_tail().end..self.source.slot(self.id).end() - 1
    }

    /// The indentation that a gap ends in, if it breaks the line.
    fn indent_after(&self, gap: Range<usize>) -> Option<usize> {
        let (_, last_line) = self.source.text[gap].rsplit_once('\n')?;
        Some(last_line.len().saturating_add_signed(self.shift))
    }

    /// The white space before a new entry, as that of the first or the last old one.
    fn gap_like(&self, is_first: bool, style: FlowStyle) -> Gap<'a> {
        let model = if is_first { self.first } else { self.last };
        match self.indent_after(model.lead()) {
            Some(indent) => Gap::Break(indent),
            None if !is_first && model.is_first() => Gap::Spaces(style.space()),
            None => Gap::Spaces(&self.source.text[model.lead()]),
        }
    }
}

#[derive(Clone, Copy)]
enum Gap<'a> {
    Spaces(&'a str),
    Break(usize),
}

/// Whether a collection quotes its keys as JSON does; `None` if nothing in it tells.
pub(super) fn looks_like_json(node: NodeRef<'_>) -> Option<bool> {
    let (source, id) = node.resolved_origin().filter(|_| node.is_flow())?;
    let first = NodeRef::parsed(source, source.children(id).next()?);
    match first.style() {
        _ if first.is_alias() => Some(false),
        None => looks_like_json(first),
        Some(Style::DoubleQuoted) => Some(true),
        _ => (node.is_mapping() || first.as_str().is_some()).then_some(false),
    }
}

pub(super) fn is_simple_key(key: NodeRef<'_>) -> bool {
    let width = |c: char| {
        if c.is_ascii_control() {
            r"\u0000".len()
        } else {
            c.escape_default().len()
        }
    };
    let is_short = |text: &str| text.len() * r"\u0000".len() <= MAX_SIMPLE_KEY_WIDTH;
    key.text().is_some_and(|text| {
        is_short(text) || text.chars().map(width).sum::<usize>() <= MAX_SIMPLE_KEY_WIDTH
    })
}

impl<'a> NodeRef<'a> {
    /// Whether it is the value that the entry had, or was opened from that value or replaced it.
    pub(super) fn stands_in(self, layout: Layout<'a>) -> bool {
        self.came_from(layout.source, layout.value())
    }

    fn came_from_alias(self) -> bool {
        self.origin()
            .is_some_and(|(source, id)| source.resolve(id) != id)
    }
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn stays_alias(&self, node: NodeRef<'a>) -> bool {
        matches!(node.0, View::Parsed(source, id) if node.is_alias() && self.anchors.resolves(source, id))
    }

    /// Runs `write` for a value that, if `may_be_copy`, is a copy when it came from an alias.
    pub(super) fn expanding_alias(
        &mut self,
        node: NodeRef<'a>,
        may_be_copy: bool,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let was_copying = self.anchors.is_copying;
        self.anchors.is_copying |= may_be_copy && node.came_from_alias();
        write(self)?;
        self.anchors.is_copying = was_copying;
        Ok(())
    }

    /// Runs `write` for an entry of `parent`, which may keep its entries apart.
    pub(super) fn as_part_of(
        &mut self,
        parent: NodeRef<'a>,
        entry: EntryRef<'a>,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if let View::Parsed(..) = parent.0 {
            return write(self);
        }
        let keeps_entries_apart = parent.opened().is_some_and(|open| open.keeps_entries_apart);
        // JSON has no anchors, so what is brought into it loses them.
        let enters_json = self.is_json
            && entry
                .layout
                .is_none_or(|layout| layout.setting() != Setting::Flow);
        let was_copying = self.anchors.is_copying;
        self.anchors.is_copying |=
            enters_json || !keeps_entries_apart && was_brought_in(parent, entry);
        if keeps_entries_apart {
            self.anchors.enter_part(entry.layout);
        }
        write(self)?;
        if keeps_entries_apart {
            self.anchors.leave_part();
        }
        self.anchors.is_copying = was_copying;
        Ok(())
    }

    pub(super) fn key(&mut self, entry: EntryRef<'a>, style: FlowStyle) -> Result<()> {
        match entry.key {
            None => self.out.push("null"),
            // Any other `<<` gets quotes.
            Some(key) if entry.is_merge() => {
                if self.properties(key, "") {
                    self.out.push(" ");
                }
                self.out.push("<<");
            }
            Some(key)
                if style.syntax == Syntax::Json
                    && let Some(text) = key.text() =>
            {
                self.double_quoted(text)
            }
            Some(key) => {
                self.inline(key, style, None)?;
                // A colon would be read as part of the name.
                if self.stays_alias(key) {
                    self.out.push(" ");
                }
            }
        }
        Ok(())
    }

    /// Writes a value at the cursor. `in_place` is how far its lines move, if it still stands where it stood.
    pub(super) fn inline(
        &mut self,
        node: NodeRef<'a>,
        style: FlowStyle,
        in_place: Option<isize>,
    ) -> Result<()> {
        let node = node.settled();
        if let View::Parsed(source, id) = node.0
            && self.stays_alias(node)
        {
            self.out.push(source.raw(id));
            return Ok(());
        }
        let origin = node.resolved_origin();
        let in_place = in_place.filter(|_| !node.came_from_alias());
        self.expanding_alias(node, true, |emitter| {
            let as_written = origin.zip(in_place).filter(|&((source, id), _)| {
                source.slot(id).has_properties
                    && source.slot(id).shape.is_inline()
                    && !source.raw(id).is_empty()
                    && source.tag(id).is_some() == node.tag().is_some()
                    && emitter.anchors.keeps_properties(source, id)
            });
            if let Some(((source, id), shift)) = as_written {
                emitter.anchors.define(node);
                let properties = source.outer_start(id)..source.slot(id).start();
                emitter.out.copy(source, properties, shift);
                emitter.out.follow_shift(shift, true);
            } else if emitter.properties(node, "") {
                emitter.out.push(" ");
            }
            match (node.0, in_place) {
                (View::Parsed(source, id), Some(shift))
                    if node.text().is_some() && !source.raw(id).is_empty() =>
                {
                    emitter.out.copy(source, source.slot(id).span(), shift);
                }
                _ if node.text().is_some() => emitter.one_line_scalar(node, style.syntax),
                _ => {
                    let brackets =
                        origin.and_then(|(source, id)| old_brackets(source, id, style, in_place));
                    return emitter
                        .nested(|emitter| emitter.flow_collection(node, brackets.as_ref(), style));
                }
            }
            Ok(())
        })
    }

    fn flow_collection(
        &mut self,
        node: NodeRef<'a>,
        brackets: Option<&Brackets<'a>>,
        outer: FlowStyle,
    ) -> Result<()> {
        let style = inner_style(node, brackets, outer);
        let mut entries: Vec<EntryRef<'a>> = node.entries().collect();
        if style.syntax == Syntax::Json && brackets.is_none() && node.is_mapping() && self.is_json {
            entries = node
                .pairs()
                .map(|(key, value)| EntryRef::bare(Some(key), value))
                .collect();
        }
        self.out.push(if node.is_mapping() { "{" } else { "[" });
        let mut after_comment = false;
        for (index, mut entry) in entries.iter().copied().enumerate() {
            entry.key = entry.key.filter(|_| node.is_mapping());
            let own = entry.layout.filter(|layout| {
                brackets.is_some_and(|old| layout.is_child_of(old.source, old.id))
            });
            let shift = brackets.map_or(0, |old| old.shift);
            let gap = match (brackets, style.step) {
                (Some(old), _) => old.gap_like(index == 0, style),
                (None, Some(_)) => Gap::Break(style.indent),
                (None, None) => Gap::Spaces(if index == 0 { "" } else { style.space() }),
            };
            let fitting = own.filter(|layout| {
                let lead = &layout.text()[layout.lead()];
                !entry.sets_head()
                    && (lead.contains('#')
                        || layout.is_first() == (index == 0)
                            && (!after_comment || lead.contains('\n')))
            });
            match fitting {
                Some(layout) => self.old_gap(
                    layout.source,
                    layout.lead(),
                    shift,
                    after_comment.then_some(style.entry_indent()),
                ),
                None => self.new_gap(entry, gap, after_comment, style),
            }
            let stays = fitting.is_some() && !after_comment;
            let copied = own.filter(|&layout| stays || !has_wrapped_key(layout));
            self.as_part_of(node, entry, |emitter| {
                emitter.flow_entry(entry, node.is_mapping(), copied, shift, style)
            })?;
            let has_comma = index + 1 < entries.len()
                || brackets.is_some_and(|old| old.last.flow_tail().before_comma.is_some());
            after_comment = self.flow_tail(entry, own, shift, has_comma);
        }
        match brackets {
            Some(old) if !entries.is_empty() || old.source.text[old.closing()].contains('#') => {
                self.old_gap(
                    old.source,
                    old.closing(),
                    old.shift,
                    after_comment.then_some(outer.indent),
                );
            }
            None if after_comment || style.step.is_some() && !entries.is_empty() => {
                self.break_line(outer.indent)
            }
            _ => {}
        }
        self.out.push(if node.is_mapping() { "}" } else { "]" });
        Ok(())
    }

    fn break_line(&mut self, indent: usize) {
        self.out.newline();
        self.out.spaces(indent);
    }

    /// Copies white space and comments. `after_comment` is the indentation to use if the line must be ended first.
    fn old_gap(
        &mut self,
        source: &Source,
        gap: Range<usize>,
        shift: isize,
        after_comment: Option<usize>,
    ) {
        let text = &source.text[gap.clone()];
        match after_comment {
            Some(indent) if !text::trim_start(text).starts_with(['\r', '\n']) => {
                self.break_line(indent)
            }
            None if text.starts_with('#') => self.out.push(" "),
            _ => {}
        }
        self.out.copy(source, gap, shift);
        self.out.follow_shift(shift, true);
    }

    fn new_gap(
        &mut self,
        entry: EntryRef<'a>,
        gap: Gap<'a>,
        after_comment: bool,
        style: FlowStyle,
    ) {
        let indent = match gap {
            Gap::Break(indent) => indent,
            Gap::Spaces(_) => style.entry_indent(),
        };
        let mut must_break = after_comment;
        if !self.is_json {
            for comment in entry.head_lines() {
                self.break_line(indent);
                self.out.push(comment);
                must_break = true;
            }
        }
        match gap {
            Gap::Spaces(spaces) if !must_break => self.out.push(spaces),
            _ => self.break_line(indent),
        }
    }

    fn flow_entry(
        &mut self,
        entry: EntryRef<'a>,
        is_keyed: bool,
        own: Option<Layout<'a>>,
        shift: isize,
        style: FlowStyle,
    ) -> Result<()> {
        let value = entry.value.settled();
        let own = own.filter(|&layout| !ends_in_indicator(layout));
        if self.out.at_line_start()
            && own.is_some_and(|layout| text::is_document_marker(&layout.text()[layout.start()..]))
        {
            self.out.push(" ");
        }
        let keyed_as_before = own.filter(|_| entry.has_original_key());
        if let Some(layout) = keyed_as_before
            && value.is_value_of(layout)
            && self.anchors.admit_copy(layout.source, layout.slots())
        {
            self.out
                .copy(layout.source, layout.start()..layout.value_end(), shift);
            return Ok(());
        }
        let labelled = keyed_as_before
            .and_then(|layout| Some((layout, layout.gap()?)))
            .filter(|(layout, _)| {
                layout
                    .key()
                    .is_some_and(|key| self.anchors.admit_copy(layout.source, key..layout.value()))
            });
        if let Some((layout, gap)) = labelled {
            self.out.copy(layout.source, layout.start()..gap.end, shift);
            self.out.follow_shift(shift, true);
            if gap.is_empty()
                && (layout.value_shape() == Shape::Omitted
                    || entry.key.and_then(NodeRef::style) != Some(Style::DoubleQuoted))
            {
                self.out.push(" ");
            }
        } else if is_keyed {
            if style.syntax != Syntax::Json && !entry.key.is_none_or(is_simple_key) {
                self.out.push("? ");
            }
            self.key(entry, style)?;
            self.out.push(":");
            // Only a quoted key may touch its value.
            self.out
                .push(if entry.is_merge() { " " } else { style.space() });
        }
        let is_in_place = own.is_some_and(|layout| value.stands_in(layout));
        self.inline(value, style, is_in_place.then_some(shift))
    }

    /// Writes the comma and the comment after an entry. Returns whether the line now ends in a comment.
    fn flow_tail(
        &mut self,
        entry: EntryRef<'a>,
        own: Option<Layout<'a>>,
        shift: isize,
        has_comma: bool,
    ) -> bool {
        let old = own.and_then(|layout| Some((layout, layout.flow_tail().before_comma?)));
        match old.clone() {
            Some((layout, gap)) if has_comma || layout.text()[gap.clone()].contains('#') => {
                self.old_gap(layout.source, gap, shift, None);
            }
            // Go cannot read a comma or a bracket straight after a colon or a tag.
            _ if (has_comma || old.is_some())
                && own.is_some_and(|layout| ends_in_nothing(layout, entry)) =>
            {
                self.out.push(" ")
            }
            _ => {}
        }
        if has_comma {
            self.out.push(",");
        }
        let comment = self
            .line_comment(entry)
            .filter(|_| own.is_some() || !self.is_json);
        self.trailing_comment(comment);
        comment.is_some()
    }
}

/// Such a value must not take the anchors of an original that is written later, nor repeat a name that is in use.
fn was_brought_in(parent: NodeRef<'_>, entry: EntryRef<'_>) -> bool {
    let is_own = match (parent.resolved_origin(), entry.layout) {
        (Some((source, id)), Some(layout)) => {
            layout.is_child_of(source, id) && entry.value.stands_in(layout)
        }
        _ => false,
    };
    entry.value.origin().is_some() && !is_own
}

/// A plain `?` or `---` that touches its bracket or comma would mean something else with a space after it.
fn ends_in_indicator(layout: Layout<'_>) -> bool {
    layout.key().into_iter().chain([layout.value()]).any(|id| {
        let last_line = layout.source.raw(id).rsplit('\n').next();
        layout.source.slot(id).shape == Shape::Plain
            && matches!(last_line, Some("-" | "?" | ":" | "---" | "..."))
    })
}

/// A key on several lines with no `?` cannot start a line that has too little indentation.
fn has_wrapped_key(layout: Layout<'_>) -> bool {
    let is_implicit = |&key: &SlotId| layout.source.outer_start(key) == layout.start();
    let label = layout
        .key()
        .filter(is_implicit)
        .and(layout.gap())
        .map(|gap| layout.start()..gap.start);
    label.is_some_and(|label| layout.text()[label].contains('\n'))
}

fn ends_in_nothing(layout: Layout<'_>, entry: EntryRef<'_>) -> bool {
    let source = layout.source;
    let last = source.slot(source.after(layout.value()) - 1);
    last.shape == Shape::Omitted
        && last.end() == layout.value_end()
        && entry.value.settled().is_value_of(layout)
}

/// The old layout is kept where the collection stands in its place, or in a block collection.
fn old_brackets<'a>(
    source: &'a Arc<Source>,
    id: SlotId,
    style: FlowStyle,
    in_place: Option<isize>,
) -> Option<Brackets<'a>> {
    let (Shape::FlowMapping | Shape::FlowSequence) = source.slot(id).shape else {
        return None;
    };
    let shift = match in_place {
        Some(shift) => shift,
        None if style.syntax == Syntax::Block => {
            let later_lines = source.raw(id).lines().skip(1);
            let filled = later_lines.filter(|line| !text::is_blank(line));
            shift_between(filled.map(text::indent).min().unwrap_or(0), style.indent)
        }
        None => return None,
    };
    let mut layouts = Layouts::of(source, id);
    let first = layouts.next()?;
    Some(Brackets {
        source,
        id,
        first,
        last: layouts.last().unwrap_or(first),
        shift,
    })
}

fn inner_style(node: NodeRef<'_>, brackets: Option<&Brackets<'_>>, outer: FlowStyle) -> FlowStyle {
    let own_look = brackets.and_then(|_| looks_like_json(node));
    let is_json = own_look.unwrap_or(outer.syntax == Syntax::Json);
    let syntax = if is_json { Syntax::Json } else { Syntax::Flow };
    let Some(old) = brackets else {
        return FlowStyle {
            syntax,
            indent: outer.indent + outer.step.unwrap_or(0),
            ..outer
        };
    };
    let indent = old.indent_after(old.last.lead());
    let closing_indent = old.indent_after(old.closing());
    let step = indent
        .map(|indent| closing_indent.map_or(INDENT, |closing| indent.saturating_sub(closing)));
    let is_tight = match old.first.key() {
        Some(_) => old.first.gap().is_some_and(|gap| gap.is_empty()),
        None if old.last.is_first() => outer.is_tight,
        None => old.last.lead().is_empty(),
    };
    FlowStyle {
        syntax,
        indent: indent.unwrap_or(outer.indent),
        step: step.filter(|_| is_json),
        is_tight: is_tight && is_json,
    }
}
