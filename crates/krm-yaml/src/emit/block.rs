//! Writing the entries of block collections, and the root of a document.

use std::ops::Range;

use super::flow::{FlowStyle, is_simple_key};
use super::scalar::{block_style, needs_indentation_digit};
use super::splice::can_splice;
use super::{Emitter, INDENT, shift_between};
use crate::layout::{self, Layout, Setting};
use crate::source::Shape;
use crate::view::View;
use crate::{EntryRef, NodeRef, Result, Style, text};

/// How a value is laid out after its key or dash.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Inline,
    /// A block scalar whose lines can be copied.
    OldBlockScalar,
    NewBlockScalar(Style),
    Block,
}

/// An entry that cannot be copied whole, with what is known of where it goes.
#[derive(Clone, Copy)]
struct Edited<'a> {
    entry: EntryRef<'a>,
    setting: Setting,
    column: usize,
    /// Its layout, if that was in the same setting.
    native: Option<Layout<'a>>,
    shift: isize,
    /// The value is the one that `native` had, or was opened from it.
    is_in_place: bool,
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn block_entry(
        &mut self,
        mut entry: EntryRef<'a>,
        setting: Setting,
        column: usize,
    ) -> Result<()> {
        entry.key = entry.key.filter(|_| setting == Setting::BlockMapping);
        if self.takes_shortcuts && self.new_scalar_entry(entry, column) {
            return Ok(());
        }
        entry.value = entry.value.settled();
        let native = entry.layout.filter(|layout| {
            let would_be_marker = column == 0
                && setting != Setting::Root
                && text::is_document_marker(&layout.text()[layout.start()..]);
            layout.setting() == setting && !would_be_marker
        });
        let shift = native.map_or(0, |layout| shift_between(layout.column(), column));
        let same_label = native.filter(|_| entry.comments.is_none() && entry.has_original_key());
        if let Some(layout) = same_label
            && entry.value.is_value_of(layout)
            && self.anchors.admit_copy(layout.source, layout.slots())
        {
            self.out
                .copy_trivia(layout.source, layout.lead(), shift, column);
            let start = self.start_copy(layout, column);
            self.out.copy_through(layout, start..layout.end(), shift);
            return Ok(());
        }
        if let (Some(layout), View::Overlay(overlay), 0) = (same_label, entry.value.0, shift)
            && self.takes_shortcuts
            && entry.value.stands_in(layout)
            && self.out.has_line_breaks_of(layout.source)
            && can_splice(overlay)
        {
            self.out
                .copy_trivia(layout.source, layout.lead(), 0, column);
            let start = self.start_copy(layout, column);
            return self.spliced_entry(overlay, layout, start);
        }
        let is_in_place = native.is_some_and(|layout| {
            entry.value.stands_in(layout) && layout.value_shape() != Shape::Alias
        });
        self.edited_entry(Edited {
            entry,
            setting,
            column,
            native,
            shift,
            is_in_place,
        })
    }

    /// Moves to where a copy of the entry goes, and returns where in the source it starts.
    fn start_copy(&mut self, layout: Layout<'a>, column: usize) -> usize {
        let (text, start) = (layout.text(), layout.start());
        if layout.setting() != Setting::Root || text::at_line_start(text, start) {
            self.out.start_line(column);
            return start;
        }
        if !self.out.at_line_start() {
            return start;
        }
        // This root followed a `---` that is not being written.
        let rest = text::rest_of_line(text, start);
        let skipped = if text::is_blank(rest) {
            text::next_line(text, start)
        } else {
            start + rest.len() - text::trim_start(rest).len()
        };
        skipped.min(layout.value_end())
    }

    fn edited_entry(&mut self, edited: Edited<'a>) -> Result<()> {
        let (entry, column, shift) = (edited.entry, edited.column, edited.shift);
        let form = self.form(edited);
        let labelled = edited.native.filter(|layout| {
            entry.has_original_key()
                && layout.label_end().is_some()
                && layout
                    .key()
                    .is_none_or(|key| self.anchors.admit_copy(layout.source, key..layout.value()))
        });
        // The text between the label and the value can hold comments, so it is kept wherever it still fits.
        let gapped = labelled.filter(|&layout| self.keeps_gap(edited, layout, form));

        self.lead(edited, gapped.is_some());
        match (labelled, edited.setting) {
            (Some(layout), _) if gapped.is_some() || edited.setting != Setting::Root => {
                let start = self.start_copy(layout, column);
                let end = match form {
                    _ if gapped.is_none() => layout.label_end().unwrap_or(start),
                    Form::Block => layout::body_start(layout.source, layout.value()),
                    _ => layout.source.outer_start(layout.value()),
                };
                self.out.copy(layout.source, start.min(end)..end, shift);
                self.out.follow_shift(shift, form != Form::Block);
            }
            (_, Setting::Root) => self.out.start_line(0),
            (_, Setting::BlockMapping) => self.block_key(entry, column)?,
            _ => {
                self.out.start_line(column);
                self.out.push("-");
            }
        }

        let separator = if self.out.wants_space() { " " } else { "" };
        let comment = self.line_comment(entry);
        self.expanding_alias(entry.value, form != Form::Inline, |emitter| match form {
            Form::Inline => emitter.inline_after_label(edited, separator, comment, gapped),
            Form::Block => emitter.block_after_label(edited, separator, comment, gapped.is_some()),
            Form::OldBlockScalar | Form::NewBlockScalar(_) => {
                emitter.block_scalar_after_label(edited, form, separator, comment);
                Ok(())
            }
        })
    }

    fn form(&self, edited: Edited<'a>) -> Form {
        let value = edited.entry.value;
        if self.stays_alias(value) {
            return Form::Inline;
        }
        if let Some(layout) = edited.native
            && layout.value_shape().is_block_scalar()
            && value.is_value_of(layout)
        {
            return Form::OldBlockScalar;
        }
        if let Some(text) = value.text() {
            let is_copied = edited.is_in_place && matches!(value.0, View::Parsed(..));
            // Readers disagree on what an indentation digit means at the root.
            let is_unclear = edited.setting == Setting::Root && needs_indentation_digit(text);
            return block_style(value)
                .filter(|_| !is_copied && !is_unclear)
                .map_or(Form::Inline, Form::NewBlockScalar);
        }
        let was_empty = value.resolved_origin().is_some_and(|(source, id)| {
            source.after(id) == id + 1 && !source.raw(id).contains('#')
        });
        let is_empty = value.entries().next().is_none();
        if is_empty || value.is_flow() && !was_empty {
            Form::Inline
        } else {
            Form::Block
        }
    }

    fn keeps_gap(&self, edited: Edited<'a>, layout: Layout<'a>, form: Form) -> bool {
        let (entry, old) = (edited.entry, layout.value_shape());
        if entry.sets_head() && entry.key.is_none() {
            return false;
        }
        match form {
            Form::Block => {
                edited.is_in_place
                    && old.is_block_collection()
                    && !entry.sets_line()
                    && self.anchors.keeps_properties(layout.source, layout.value())
            }
            Form::Inline => {
                old.is_inline() && (old != Shape::Omitted || layout.setting() != Setting::Root)
            }
            Form::OldBlockScalar => true,
            Form::NewBlockScalar(_) => false,
        }
    }

    /// The comments and blank lines above the entry, and those that its gap can no longer hold.
    fn lead(&mut self, edited: Edited<'a>, keeps_gap: bool) {
        let (entry, column, native) = (edited.entry, edited.column, edited.native);
        let sets_head = entry.sets_head();
        if let Some(layout) = native {
            let mut lead = layout.lead();
            if sets_head {
                let blank = layout.text()[lead.clone()]
                    .split_inclusive('\n')
                    .take_while(|line| text::is_blank(line));
                lead.end = lead.start + blank.map(str::len).sum::<usize>();
            }
            self.out
                .copy_trivia(layout.source, lead, edited.shift, column);
        }
        if self.is_json && !native.is_some_and(|layout| layout.setting() == Setting::Root) {
            return;
        }
        let mut lines: Vec<&str> = Vec::new();
        if sets_head {
            lines.extend(entry.head_lines());
        }
        if let Some(layout) = entry.layout {
            if !sets_head && native.is_none() {
                lines.extend(layout.lead_comments());
            }
            let is_replaced = sets_head && layout.inner_comments_are_head();
            if !keeps_gap && !is_replaced {
                lines.extend(layout.inner_comments());
            }
        }
        for line in lines {
            self.out.comment_line(column, line);
        }
    }

    /// The entry's line comment, with the white space that it had.
    pub(super) fn line_comment(&self, entry: EntryRef<'a>) -> Option<&'a str> {
        match entry.comments.and_then(|comments| comments.line.as_ref()) {
            Some(set) => set.as_deref().filter(|_| !self.is_json),
            None => entry.layout?.line_comment(),
        }
    }

    fn block_key(&mut self, entry: EntryRef<'a>, column: usize) -> Result<()> {
        self.out.start_line(column);
        let is_simple = entry.key.is_none_or(is_simple_key);
        if !is_simple {
            self.out.push("? ");
        }
        self.key(entry, FlowStyle::under_block(column + INDENT))?;
        if !is_simple {
            self.out.start_line(column);
        }
        self.out.push(":");
        Ok(())
    }

    fn inline_after_label(
        &mut self,
        edited: Edited<'a>,
        separator: &str,
        comment: Option<&str>,
        gapped: Option<Layout<'a>>,
    ) -> Result<()> {
        let (entry, column, value) = (edited.entry, edited.column, edited.entry.value);
        if let Some(layout) = edited.native
            && layout.value_shape() == Shape::Omitted
            && value.is_value_of(layout)
        {
            self.properties(value, separator);
        } else {
            self.out.push(separator);
            let style = match edited.setting {
                Setting::Root => FlowStyle::under_block(0),
                _ => FlowStyle::under_block(column + INDENT),
            };
            self.inline(value, style, edited.is_in_place.then_some(edited.shift))?;
        }
        let old_tail = gapped.filter(|_| !entry.sets_line());
        match old_tail.map(|layout| (layout, layout.value_end()..layout.end())) {
            Some((layout, tail)) if can_follow_any_value(&layout.text()[tail.clone()]) => {
                self.out.copy(layout.source, tail, 0)
            }
            _ => {
                self.trailing_comment(comment);
                self.out.newline();
            }
        }
        self.out.wrote_new_value();
        self.foot(value, column + INDENT, column);
        Ok(())
    }

    fn block_scalar_after_label(
        &mut self,
        edited: Edited<'a>,
        form: Form,
        separator: &str,
        comment: Option<&str>,
    ) {
        let value = edited.entry.value;
        self.out.push(separator);
        if self.properties(value, "") {
            self.out.push(" ");
        }
        match (form, edited.native) {
            (Form::NewBlockScalar(style), _) => {
                let text = value.text().unwrap_or_default();
                self.block_scalar(text, style, comment, edited.column);
            }
            (_, Some(layout)) => {
                let Range { start, end } = layout.source.slot(layout.value()).span();
                let line = text::rest_of_line(layout.text(), start);
                let header_end = start + line.find([' ', '\t', '#']).unwrap_or(line.len());
                self.out.copy(layout.source, start..header_end, 0);
                self.trailing_comment(comment);
                let content = start + line.len()..end;
                self.out.copy_through(layout, content, edited.shift);
            }
            (_, None) => {}
        }
    }

    fn block_after_label(
        &mut self,
        edited: Edited<'a>,
        separator: &str,
        comment: Option<&str>,
        has_header: bool,
    ) -> Result<()> {
        let (value, setting, column) = (edited.entry.value, edited.setting, edited.column);
        let old_column = block_column(value)
            .filter(|_| edited.is_in_place)
            .map(|old| old.saturating_add_signed(edited.shift));
        let inner_column = match setting {
            Setting::BlockSequence => old_column.filter(|_| has_header).unwrap_or(column + INDENT),
            Setting::BlockMapping if value.is_mapping() => old_column.unwrap_or(column + INDENT),
            _ => old_column.unwrap_or(column),
        };
        if has_header {
            self.anchors.define(value);
            if !self.out.at_line_start() {
                self.out.after_dash();
            }
        } else if self.properties(value, separator)
            || comment.is_some()
            || setting != Setting::BlockSequence
        {
            self.trailing_comment(comment);
        } else {
            self.out.push(" ");
            self.out.after_dash();
        }

        let inner_setting = if value.is_mapping() {
            Setting::BlockMapping
        } else {
            Setting::BlockSequence
        };
        self.nested(|emitter| {
            value.entries().try_for_each(|entry| {
                emitter.as_part_of(value, entry, |emitter| {
                    emitter.block_entry(entry, inner_setting, inner_column)
                })
            })
        })?;
        self.foot(value, inner_column, column);
        Ok(())
    }

    /// The comments that closed a block collection whose entries are now at `inner_column`.
    fn foot(&mut self, value: NodeRef<'a>, inner_column: usize, column: usize) {
        if let (Some((source, id)), Some(old_column)) =
            (value.resolved_origin(), block_column(value))
            && !self.stays_alias(value)
            && !self.is_json
        {
            let shift = shift_between(old_column, inner_column);
            let (foot, column) = (layout::foot(source, id), inner_column.max(column));
            self.out.copy_trivia(source, foot, shift, column);
        }
    }
}

/// The column at which a block collection had its entries.
fn block_column(node: NodeRef<'_>) -> Option<usize> {
    let (source, id) = node.resolved_origin()?;
    let slot = source.slot(id);
    slot.shape
        .is_block_collection()
        .then(|| text::column(&source.text, slot.start()))
}

/// Whether the old end of a line is safe after a new value. A comment needs a space before it, and
/// a tab is allowed only after some values.
fn can_follow_any_value(tail: &str) -> bool {
    !tail.starts_with('#') && !text::has_leading_tab(tail)
}
