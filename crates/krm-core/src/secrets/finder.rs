//! Finding known lines in a text, whole or cut short, however the text is folded.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::{Bound, Range};

use foldhash::HashSet;

use super::REDACTED;

/// A shorter value would be found by chance, all over any text.
pub(super) const MIN_LENGTH: usize = 6;

/// How much of a value's start must show for it to count as cut short, beyond a URL's scheme.
const MIN_START: usize = 8;
/// The same for its end. Many values end in a domain that is no secret.
const MIN_END: usize = 16;
/// The same for one line of a file in a Secret. Such a line is mostly ordinary words.
const MIN_PIECE_OF_A_LINE: usize = 32;

/// Whether the start or the end of a line counts without the rest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pieces {
    Included,
    Excluded,
}

#[derive(Debug, Default)]
pub(super) struct Finder {
    forwards: Lines,
    /// Each line reversed, to find its end in a reversed text.
    backwards: Lines,
}

impl Finder {
    pub(super) fn add(&mut self, line: &str, is_whole_value: bool) {
        let mut line = match line.bytes().any(|byte| byte.is_ascii_whitespace()) {
            true => Unfolded::of(line).bytes,
            false => line.into(),
        };
        let separator = line.windows(3).position(|three| three == b"://");
        let scheme = separator.map_or(0, |at| at + 3);
        let (min_start, min_end) = match is_whole_value {
            true => (scheme + MIN_START, MIN_END),
            false => (MIN_PIECE_OF_A_LINE, MIN_PIECE_OF_A_LINE),
        };
        self.forwards.add(&line, min_start);
        line.reverse();
        self.backwards.add(&line, min_end);
    }

    /// The text with [`REDACTED`] for each find. It is borrowed exactly if nothing was found.
    pub(super) fn replace<'a>(&self, text: &'a str, pieces: Pieces) -> Cow<'a, str> {
        if self.forwards.sorted.is_empty() {
            return text.into();
        }
        let Unfolded { mut bytes, offsets } = Unfolded::of(text);
        let mut found = self.forwards.find_all(&bytes, pieces);
        if pieces == Pieces::Included {
            bytes.reverse();
            let ends = self.backwards.find_all(&bytes, pieces).into_iter();
            found.extend(ends.map(|end| bytes.len() - end.end..bytes.len() - end.start));
        }
        if found.is_empty() {
            return text.into();
        }
        let mut is_hidden = vec![false; text.len()];
        for range in found {
            is_hidden[offsets[range.start]..=offsets[range.end - 1]].fill(true);
        }
        without_hidden(text, &is_hidden).into()
    }
}

/// Writes one [`REDACTED`] for each run of hidden bytes on a line, and keeps the indentation.
fn without_hidden(text: &str, is_hidden: &[bool]) -> String {
    let (mut shown, mut is_in_run) = (String::new(), false);
    for (offset, character) in text.char_indices() {
        let is_layout = matches!(character, '\n' | '\r') || character.is_whitespace() && !is_in_run;
        if !is_hidden[offset] || is_layout {
            shown.push(character);
            is_in_run = false;
        } else if !is_in_run {
            shown.push_str(REDACTED);
            is_in_run = true;
        }
    }
    shown
}

/// A text as YAML reads a folded scalar: each run of white space is one space, and a line break
/// after a backslash is nothing.
struct Unfolded {
    bytes: Vec<u8>,
    /// Where each byte is in the text.
    offsets: Vec<usize>,
}

impl Unfolded {
    fn of(text: &str) -> Self {
        let (mut bytes, mut offsets) = (
            Vec::with_capacity(text.len()),
            Vec::with_capacity(text.len()),
        );
        let mut is_joining = false;
        for (offset, byte) in text.bytes().enumerate() {
            let rest = &text.as_bytes()[offset..];
            if rest.starts_with(b"\\\n") || rest.starts_with(b"\\\r\n") {
                is_joining = true;
                continue;
            }
            // After such a break, a backslash protects a space at the start of the next line.
            if is_joining && rest.starts_with(b"\\ ") {
                is_joining = false;
                continue;
            }
            let is_space = byte.is_ascii_whitespace();
            if is_space && (is_joining || bytes.last() == Some(&b' ')) {
                continue;
            }
            is_joining = false;
            bytes.push(if is_space { b' ' } else { byte });
            offsets.push(offset);
        }
        Self { bytes, offsets }
    }
}

/// Lines in sorted order, so that the line most like a text is next to where the text would go.
#[derive(Debug, Default)]
struct Lines {
    /// Each line, with the shortest start of it that counts as a piece.
    sorted: BTreeMap<Vec<u8>, usize>,
    /// The first bytes of each line, to pass over most places quickly.
    starts: HashSet<[u8; MIN_LENGTH]>,
}

impl Lines {
    fn add(&mut self, line: &[u8], min_piece: usize) {
        if let Some(start) = line.first_chunk() {
            self.starts.insert(*start);
            let least = self.sorted.entry(line.to_vec()).or_insert(min_piece);
            *least = min_piece.min(*least);
        }
    }

    fn find_all(&self, text: &[u8], pieces: Pieces) -> Vec<Range<usize>> {
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(start) = text[at..].first_chunk() {
            let mut length = 0;
            if self.starts.contains(start) {
                length = self.whole_line_at(&text[at..]);
                if pieces == Pieces::Included {
                    length = length.max(self.piece_at(&text[at..]));
                }
            }
            if length > 0 {
                found.push(at..at + length);
            }
            at += length.max(1);
        }
        found
    }

    /// The length of the longest line that `text` starts with, or 0.
    fn whole_line_at(&self, mut text: &[u8]) -> usize {
        while let Some((line, _)) = self.at_or_before(text) {
            if text.starts_with(line) {
                return line.len();
            }
            text = &text[..shared_length(line, text)];
        }
        0
    }

    /// The length of the longest piece of a line that `text` starts with, or 0.
    fn piece_at(&self, text: &[u8]) -> usize {
        let later = (Bound::Excluded(text), Bound::Unbounded);
        let after = self.sorted.range::<[u8], _>(later).next();
        let neighbours = self.at_or_before(text).into_iter().chain(after);
        let pieces = neighbours.filter_map(|(line, &least)| {
            Some(shared_length(line, text)).filter(|&length| length >= least)
        });
        pieces.max().unwrap_or(0)
    }

    fn at_or_before(&self, text: &[u8]) -> Option<(&Vec<u8>, &usize)> {
        self.sorted
            .range::<[u8], _>((Bound::Unbounded, Bound::Included(text)))
            .next_back()
    }
}

fn shared_length(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
