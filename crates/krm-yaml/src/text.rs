//! Scanning by lines, and over the white space and comments between tokens.

use memchr::{memchr, memrchr};

use crate::words::past_spaces;

pub(crate) const BOM: &str = "\u{feff}";

pub(crate) fn at_line_start(text: &str, offset: usize) -> bool {
    offset == 0 || text.as_bytes()[offset - 1] == b'\n'
}

pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    let start = memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |newline| newline + 1);
    // Concatenated files can carry a byte order mark before any document. It is not a column.
    if start < offset && text.as_bytes()[start..].starts_with(BOM.as_bytes()) {
        start + BOM.len()
    } else {
        start
    }
}

pub(crate) fn column(text: &str, offset: usize) -> usize {
    offset - line_start(text, offset)
}

/// Just past the line break of the line that holds `offset`.
#[inline]
pub(crate) fn next_line(text: &str, offset: usize) -> usize {
    // Most callers stand at the end of a value, which is usually the end of its line.
    if text.as_bytes().get(offset) == Some(&b'\n') {
        return offset + 1;
    }
    memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |newline| offset + newline + 1)
}

/// Just past the line on which something ends at `end`, which may be past a line break already.
pub(crate) fn finish_line(text: &str, end: usize) -> usize {
    if at_line_start(text, end) {
        end
    } else {
        next_line(text, end)
    }
}

/// From `offset` to the end of its line, without the line break.
pub(crate) fn rest_of_line(text: &str, offset: usize) -> &str {
    without_break(&text[offset..next_line(text, offset)])
}

pub(crate) fn without_break(line: &str) -> &str {
    let bytes = line.bytes().rev();
    let breaks = bytes.take_while(|byte| matches!(byte, b'\n' | b'\r'));
    &line[..line.len() - breaks.count()]
}

pub(crate) fn indent(line: &str) -> usize {
    past_spaces(line, 0)
}

pub(crate) fn trim_start(line: &str) -> &str {
    let rest = &line[indent(line)..];
    if rest.starts_with('\t') {
        rest.trim_start_matches([' ', '\t'])
    } else {
        rest
    }
}

/// Whether the white space at its start has a tab.
pub(crate) fn has_leading_tab(line: &str) -> bool {
    line.trim_start_matches(' ').starts_with('\t')
}

pub(crate) fn is_blank(line: &str) -> bool {
    line.as_bytes()[indent(line)..]
        .iter()
        .all(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'))
}

pub(crate) fn is_comment(line: &str) -> bool {
    trim_start(line).starts_with('#')
}

/// The start of the next token. `offset` must lie between tokens.
pub(crate) fn skip_trivia(text: &str, mut offset: usize) -> usize {
    loop {
        offset = past_spaces(text, offset);
        match text.as_bytes().get(offset) {
            Some(b'\t' | b'\r' | b'\n') => offset += 1,
            Some(b'#') => offset = next_line(text, offset),
            _ => return offset,
        }
    }
}

/// Whether `indicator` stands alone at `offset`, and is not the start of a word.
pub(crate) fn is_indicator(text: &str, offset: usize, indicator: u8) -> bool {
    let bytes = text.as_bytes();
    bytes.get(offset) == Some(&indicator)
        && bytes.get(offset + 1).is_none_or(u8::is_ascii_whitespace)
}

/// The comment of a line that holds no scalar, with the white space before it.
pub(crate) fn spaced_comment(line: &str) -> Option<&str> {
    // A `#` inside an anchor or a tag starts no comment.
    let hash = memchr::memchr_iter(b'#', line.as_bytes())
        .find(|&at| at == 0 || line[..at].ends_with([' ', '\t']))?;
    Some(without_break(
        &line[line[..hash].trim_end_matches([' ', '\t']).len()..],
    ))
}

pub(crate) fn is_document_marker(line: &str) -> bool {
    (line.starts_with("---") || line.starts_with("..."))
        && line.as_bytes().get(3).is_none_or(u8::is_ascii_whitespace)
}
