//! Writing the entries of block collections, and the root of a document.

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
        if let Some(layout) = native
            && entry.comments.is_none()
            && entry.has_original_key()
            && entry.value.is_slot(layout.source, layout.value())
            && self.anchors.admit_copy(layout.source, layout.slots())
        {
            self.out
                .copy_trivia(layout.source, layout.lead(), shift, column);
            let start = self.start_copy(layout, column);
            self.out.copy(layout.source, start..layout.end(), shift);
            self.out
                .copied_through(layout.source, layout.value(), layout.end(), shift);
            return Ok(());
        }
        if let (Some(layout), View::Overlay(overlay), 0) = (native, entry.value.0, shift)
            && self.takes_shortcuts
            && entry.comments.is_none()
            && entry.has_original_key()
            && entry.value.came_from(layout)
            && self.out.has_line_breaks_of(layout.source)
            && can_splice(overlay)
        {
            self.out
                .copy_trivia(layout.source, layout.lead(), 0, column);
            let start = self.start_copy(layout, column);
            return self.spliced_entry(overlay, layout, start);
        }
        let is_in_place = native.is_some_and(|layout| {
            entry.value.came_from(layout) && layout.value_shape() != Shape::Alias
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
        let Edited {
            entry,
            setting,
            column,
            shift,
            ..
        } = edited;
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
        match (labelled, setting) {
            (Some(layout), _) if gapped.is_some() || setting != Setting::Root => {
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

    fn form(
        &self,
        Edited {
            entry,
            setting,
            native,
            is_in_place,
            ..
        }: Edited<'a>,
    ) -> Form {
        let value = entry.value;
        if self.stays_alias(value) {
            return Form::Inline;
        }
        if native.is_some_and(|layout| {
            layout.value_shape().is_block_scalar() && value.is_slot(layout.source, layout.value())
        }) && is_in_place
        {
            return Form::OldBlockScalar;
        }
        if let Some(text) = value.text() {
            let is_copied = is_in_place
                && value
                    .origin()
                    .is_some_and(|(source, id)| value.is_slot(source, id));
            // Readers disagree on what an indentation digit means at the root.
            let is_unclear = setting == Setting::Root && needs_indentation_digit(text);
            return block_style(value)
                .filter(|_| !is_copied && !is_unclear)
                .map_or(Form::Inline, Form::NewBlockScalar);
        }
        let was_empty = value.origin().is_some_and(|(source, id)| {
            let id = source.resolve(id);
            source.after(id) == id + 1 && !source.raw(id).contains('#')
        });
        let is_empty = value.entries().next().is_none();
        if is_empty || value.is_flow() && !was_empty {
            Form::Inline
        } else {
            Form::Block
        }
    }

    fn keeps_gap(
        &self,
        Edited {
            entry, is_in_place, ..
        }: Edited<'a>,
        layout: Layout<'a>,
        form: Form,
    ) -> bool {
        let sets_head = entry
            .comments
            .is_some_and(|comments| comments.head.is_some());
        let sets_line = entry
            .comments
            .is_some_and(|comments| comments.line.is_some());
        let old = layout.value_shape();
        if sets_head && entry.key.is_none() {
            return false;
        }
        match form {
            Form::Block => {
                is_in_place
                    && old.is_block_collection()
                    && !sets_line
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
    fn lead(
        &mut self,
        Edited {
            entry,
            column,
            native,
            shift,
            ..
        }: Edited<'a>,
        keeps_gap: bool,
    ) {
        let sets_head = entry
            .comments
            .is_some_and(|comments| comments.head.is_some());
        if let Some(layout) = native {
            let mut lead = layout.lead();
            if sets_head {
                let blank = layout.text()[lead.clone()]
                    .split_inclusive('\n')
                    .take_while(|line| text::is_blank(line));
                lead.end = lead.start + blank.map(str::len).sum::<usize>();
            }
            self.out.copy_trivia(layout.source, lead, shift, column);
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
        lines
            .into_iter()
            .for_each(|line| self.out.comment_line(column, line));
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
        Edited {
            entry,
            setting,
            column,
            shift,
            is_in_place,
            ..
        }: Edited<'a>,
        separator: &str,
        comment: Option<&str>,
        gapped: Option<Layout<'a>>,
    ) -> Result<()> {
        let value = entry.value;
        let is_omitted = is_in_place
            && entry.layout.is_some_and(|layout| {
                layout.value_shape() == Shape::Omitted
                    && value.is_slot(layout.source, layout.value())
            });
        if is_omitted {
            self.properties(value, separator);
        } else {
            self.out.push(separator);
            let style = FlowStyle::under_block(if setting == Setting::Root {
                0
            } else {
                column + INDENT
            });
            self.inline(value, style, is_in_place.then_some(shift))?;
        }
        let old_tail = gapped.filter(|_| {
            entry
                .comments
                .is_none_or(|comments| comments.line.is_none())
        });
        match old_tail.map(|layout| (layout, layout.value_end()..layout.end())) {
            Some((layout, tail)) if can_follow_any_value(&layout.text()[tail.clone()]) => {
                self.out.copy(layout.source, tail, 0)
            }
            _ => {
                comment
                    .into_iter()
                    .for_each(|comment| self.trailing_comment(comment));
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
                self.block_scalar(
                    value.text().unwrap_or_default(),
                    style,
                    comment,
                    edited.column,
                );
            }
            (_, Some(layout)) => {
                let (source, slot) = (layout.source, layout.source.slot(layout.value()));
                let line = text::rest_of_line(layout.text(), slot.start());
                let header_length = line.find([' ', '\t', '#']).unwrap_or(line.len());
                self.out
                    .copy(source, slot.start()..slot.start() + header_length, 0);
                comment
                    .into_iter()
                    .for_each(|comment| self.trailing_comment(comment));
                self.out
                    .copy(source, slot.start() + line.len()..slot.end(), edited.shift);
                self.out
                    .copied_through(source, layout.value(), slot.end(), edited.shift);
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
        let Edited {
            entry,
            setting,
            column,
            shift,
            is_in_place,
            ..
        } = edited;
        let value = entry.value;
        let old_column = block_column(value)
            .filter(|_| is_in_place)
            .map(|old| old.saturating_add_signed(shift));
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
            comment
                .into_iter()
                .for_each(|comment| self.trailing_comment(comment));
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
        if let (Some((source, id)), Some(old_column)) = (value.origin(), block_column(value))
            && !self.stays_alias(value)
            && !self.is_json
        {
            let shift = shift_between(old_column, inner_column);
            self.out.copy_trivia(
                source,
                layout::foot(source, source.resolve(id)),
                shift,
                inner_column.max(column),
            );
        }
    }
}

/// The column at which a block collection had its entries.
fn block_column(node: NodeRef<'_>) -> Option<usize> {
    let (source, id) = node.origin()?;
    let slot = source.slot(source.resolve(id));
    slot.shape
        .is_block_collection()
        .then(|| text::column(&source.text, slot.start()))
}

/// Whether the old end of a line is safe after a new value. A comment needs a space before it, and
/// a tab is allowed only after some values.
fn can_follow_any_value(tail: &str) -> bool {
    !tail.starts_with('#') && !text::has_leading_tab(tail)
}
