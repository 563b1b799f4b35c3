//! The output buffer. It shifts copied lines, and keeps block scalars from swallowing what comes to follow them.

use std::ops::Range;

use crate::layout::Layout;
use crate::source::Source;
use crate::text;

const PIECE_BYTES: usize = 64 << 10;
/// A copy of this size goes to the sink as it is, and not through the buffer.
const DIRECT_BYTES: usize = 16 << 10;

/// The block scalar that the last line written belongs to.
#[derive(Clone, Copy)]
struct OpenScalar {
    content_indent: usize,
    keeps_blank_lines: bool,
    /// For a copied one: the address of the text that followed it, and its shift. That text is still safe.
    followed_by: Option<(usize, isize)>,
}

#[derive(Default)]
pub(super) struct Writer<'s> {
    buffer: String,
    sink: Option<&'s mut dyn FnMut(&str)>,
    newline: &'static str,
    /// The cursor is just after a dash, where the first entry of a collection may start.
    is_after_dash: bool,
    open_scalar: Option<OpenScalar>,
    /// In the buffer: the header of a block scalar whose last line has no line break.
    unterminated_header: Option<Range<usize>>,
    /// The address at which the last copied text ended, unless a new value has followed it.
    copied_to: Option<usize>,
}

impl<'s> Writer<'s> {
    pub(super) fn new(
        newline: &'static str,
        has_bom: bool,
        sink: Option<&'s mut dyn FnMut(&str)>,
    ) -> Self {
        let buffer = if has_bom { text::BOM } else { "" }.to_owned();
        Self {
            buffer,
            sink,
            newline,
            ..Self::default()
        }
    }

    pub(super) fn finish(self) -> String {
        self.buffer
    }

    pub(super) fn has_line_breaks_of(&self, source: &Source) -> bool {
        source.newline.len() == self.newline.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.buffer.is_empty() || self.buffer == text::BOM
    }

    pub(super) fn at_line_start(&self) -> bool {
        // Concatenated files can carry a byte order mark before any document. It is not a column.
        let written = self.buffer.strip_suffix(text::BOM).unwrap_or(&self.buffer);
        written.is_empty() || written.ends_with('\n')
    }

    /// Whether a value written now would touch the text before it.
    pub(super) fn wants_space(&self) -> bool {
        !self.at_line_start() && !self.buffer.ends_with([' ', '\t'])
    }

    pub(super) fn push(&mut self, text: &str) {
        self.buffer.push_str(text);
    }

    pub(super) fn spaces(&mut self, count: usize) {
        const RUN: &str = "                                ";
        for _ in 0..count / RUN.len() {
            self.buffer.push_str(RUN);
        }
        self.buffer.push_str(&RUN[..count % RUN.len()]);
    }

    pub(super) fn newline(&mut self) {
        self.buffer.push_str(self.newline);
    }

    pub(super) fn line(&mut self, text: &str) {
        self.push(text);
        self.newline();
    }

    /// Supplies the line break that the last line of a file may lack.
    pub(super) fn end_line(&mut self) {
        if self.at_line_start() {
            return;
        }
        if let Some(header) = self.unterminated_header.take() {
            // The break would join the value, unless the header strips it.
            let stripped = self.buffer[header.clone()].replace('+', "") + "-";
            self.buffer.replace_range(header, &stripped);
        }
        self.newline();
    }

    pub(super) fn after_dash(&mut self) {
        self.is_after_dash = true;
    }

    pub(super) fn leave_document(&mut self) {
        self.open_scalar = None;
    }

    /// Moves to where an entry or a comment line starts.
    pub(super) fn start_line(&mut self, column: usize) {
        self.open_scalar = None;
        if std::mem::take(&mut self.is_after_dash) {
            return;
        }
        self.end_line();
        if self.buffer.len() > PIECE_BYTES
            && let Some(sink) = &mut self.sink
        {
            sink(&self.buffer);
            self.buffer.clear();
        }
        self.spaces(column);
    }

    pub(super) fn comment_line(&mut self, column: usize, comment: &str) {
        self.start_line(column);
        self.line(comment);
    }

    /// Copies text that starts at the cursor, and moves its later lines by `shift` columns.
    pub(super) fn copy(&mut self, source: &Source, range: Range<usize>, shift: isize) {
        match &source.tape.unterminated_header {
            Some(header) if range.contains(&header.start) => {
                self.copy_shifted(source, range.start..header.end, shift);
                self.unterminated_header =
                    Some(self.buffer.len() - header.len()..self.buffer.len());
                self.copy_shifted(source, header.end..range.end, shift);
            }
            _ => self.copy_shifted(source, range, shift),
        }
    }

    fn copy_shifted(&mut self, source: &Source, range: Range<usize>, shift: isize) {
        let text = &source.text[range];
        self.copied_to = Some(text.as_bytes().as_ptr_range().end.addr());
        if shift == 0 && self.has_line_breaks_of(source) {
            let may_be_direct =
                text.len() > DIRECT_BYTES && source.tape.unterminated_header.is_none();
            let rest = if may_be_direct {
                self.pass_on(text)
            } else {
                text
            };
            return self.push(rest);
        }
        let mut lines = text.split_inclusive('\n');
        self.shifted_line(source, lines.next().unwrap_or_default(), 0);
        lines.for_each(|line| self.shifted_line(source, line, shift));
    }

    /// Gives the sink, if there is one, all but the last line of a text. Returns what is left to write.
    fn pass_on<'t>(&mut self, text: &'t str) -> &'t str {
        let Some(sink) = &mut self.sink else {
            return text;
        };
        let (head, last_line) =
            text.split_at(text::without_break(text).rfind('\n').map_or(0, |at| at + 1));
        if !head.is_empty() {
            sink(&self.buffer);
            sink(head);
            self.buffer.clear();
        }
        last_line
    }

    /// After a copy that stopped at the very start of a line: that line moves too, if its text `continues`.
    pub(super) fn follow_shift(&mut self, shift: isize, continues: bool) {
        if continues && self.at_line_start() {
            self.spaces(shift.max(0).unsigned_abs());
        }
    }

    fn shifted_line(&mut self, source: &Source, line: &str, shift: isize) {
        let content = text::without_break(line);
        if !content.is_empty() {
            self.spaces(shift.max(0).unsigned_abs());
            let cut = text::indent(content).min(shift.min(0).unsigned_abs());
            // Go lets a flow value continue at any indentation, but at column 0 `---` ends the document.
            self.push(
                &content[cut - usize::from(cut > 0 && text::is_document_marker(&content[cut..]))..],
            );
        }
        match &line[content.len()..] {
            "" => {}
            own if self.has_line_breaks_of(source) => self.push(own),
            _ => self.newline(),
        }
    }

    /// Copies whole lines of comments and white space, which stand above an entry at `column`.
    pub(super) fn copy_trivia(
        &mut self,
        source: &Source,
        range: Range<usize>,
        shift: isize,
        column: usize,
    ) {
        let starts_input = range.start == 0 && self.is_empty();
        let lines = &source.text[range];
        let is_new_neighbour = self
            .open_scalar
            .is_some_and(|open| open.followed_by != Some((lines.as_ptr().addr(), shift)));
        if lines.is_empty() {
            return;
        }
        // libyaml takes a tab at the start of such a line only after a plain scalar, so a tab stays
        // only where the text before it is still the same.
        let span = lines.as_bytes().as_ptr_range();
        let keeps_tabs = self.copied_to == Some(span.start.addr()) || starts_input;
        self.copied_to = keeps_tabs.then_some(span.end.addr());
        for mut line in lines.split_inclusive('\n') {
            let without_tabs;
            if !keeps_tabs && text::has_leading_tab(line) {
                let words = text::trim_start(line);
                let indent = if text::is_blank(line) {
                    0
                } else {
                    line.len() - words.len()
                };
                without_tabs = " ".repeat(indent) + words;
                line = &without_tabs;
            }
            let open_scalar = self.open_scalar.filter(|_| is_new_neighbour);
            let indent = text::indent(line).saturating_add_signed(shift);
            let reaches_content = open_scalar.is_some_and(|open| indent >= open.content_indent);
            if text::is_blank(line) {
                let would_be_content = open_scalar.is_some_and(|open| {
                    open.keeps_blank_lines && line.ends_with('\n')
                        || indent > open.content_indent
                        || line.contains('\t')
                });
                if !would_be_content && !self.is_after_dash {
                    self.end_line();
                    self.shifted_line(source, line, shift);
                }
            } else if self.is_after_dash
                || reaches_content
                || open_scalar.is_some() && line.contains("\t#")
            {
                self.start_line(column);
                self.shifted_line(source, text::trim_start(line), 0);
            } else {
                self.start_line(0);
                self.shifted_line(source, line, shift);
            }
        }
    }

    /// Copies text that ends with the value of an entry, and notes whether it ends in a block scalar.
    pub(super) fn copy_through(&mut self, layout: Layout<'_>, range: Range<usize>, shift: isize) {
        let (source, end) = (layout.source, range.end);
        self.copy(source, range, shift);
        let last = source.slot(layout.slots().end - 1);
        if last.shape.is_block_scalar() && last.end() == end {
            let decoded = source.decoded(last);
            self.open_scalar = Some(OpenScalar {
                content_indent: decoded.content_indent.saturating_add_signed(shift),
                keeps_blank_lines: decoded.keeps_blank_lines,
                followed_by: Some((source.text[end..].as_ptr().addr(), shift)),
            });
        }
    }

    pub(super) fn wrote_new_value(&mut self) {
        self.copied_to = None;
    }

    pub(super) fn wrote_block_scalar(&mut self, content_indent: usize, keeps_blank_lines: bool) {
        self.wrote_new_value();
        self.open_scalar = Some(OpenScalar {
            content_indent,
            keeps_blank_lines,
            followed_by: None,
        });
    }
}
