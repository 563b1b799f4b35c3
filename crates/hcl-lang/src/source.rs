//! Files, places in them, and what is said about those places.

use unicode_segmentation::UnicodeSegmentation;

use crate::syntax::{Body, parse};

/// From 1, which makes an `Option<Span>` no larger than a span.
pub(crate) type FileNumber = std::num::NonZeroUsize;

/// A stretch of one file, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub(crate) file: FileNumber,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    /// From its start to the end of another.
    #[must_use]
    pub fn to(self, last: Self) -> Self {
        Self {
            end: last.end,
            ..self
        }
    }
}

/// A fault.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Where it is.
    pub span: Option<Span>,
    /// Its kind, in a few words.
    pub summary: String,
    /// Its cause.
    pub detail: String,
    /// The whole expression that failed, if the span is a part of one.
    pub expression: Option<Span>,
    /// The name that was probably meant.
    pub nearest: Option<String>,
}

impl Diagnostic {
    /// A fault at a place, or at none.
    pub fn new(
        span: impl Into<Option<Span>>,
        summary: impl Into<String>,
        detail: impl Into<String>,
    ) -> Self {
        let span = span.into();
        Self {
            span,
            summary: summary.into(),
            detail: detail.into(),
            expression: span,
            nearest: None,
        }
    }

    /// Suggests the candidate that `name` is most likely a slip for.
    #[must_use]
    pub fn near<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        // Each comparison is quadratic, and each of many errors makes them.
        const MAX_CANDIDATES: usize = 200;
        const MAX_NAME_BYTES: usize = 64;
        if name.len() > MAX_NAME_BYTES {
            return self;
        }
        let candidates = candidates.into_iter().take(MAX_CANDIDATES);
        Self {
            nearest: krm_yaml::nearest_name(name, candidates).map(str::to_owned),
            ..self
        }
    }
}

#[derive(Clone, Debug)]
struct File {
    name: String,
    text: String,
    line_starts: Vec<usize>,
    /// Offsets within long lines, and their columns, so that finding a column does not read the whole line.
    landmarks: Vec<(usize, usize)>,
}

fn landmarks(text: &str, line_starts: &[usize]) -> Vec<(usize, usize)> {
    const SPACING: usize = 256;
    let long_lines = text
        .split('\n')
        .zip(line_starts)
        .filter(|(line, _)| line.len() > SPACING);
    let of_lines = long_lines.flat_map(|(line, start)| {
        line.grapheme_indices(true)
            .zip(1..)
            .step_by(SPACING)
            .map(move |((at, _), column)| (start + at, column))
    });
    of_lines.collect()
}

/// The files of a program.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<File>);

impl Sources {
    /// Adds a file, and parses it up to its first fault.
    pub fn parse(&mut self, name: &str, text: &str) -> Result<Body, Diagnostic> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let line_starts: Vec<_> = [0]
            .into_iter()
            .chain(text.match_indices('\n').map(|(at, _)| at + 1))
            .collect();
        let landmarks = landmarks(text, &line_starts);
        self.0.push(File {
            name: name.to_owned(),
            text: text.to_owned(),
            line_starts,
            landmarks,
        });
        parse(FileNumber::MIN.saturating_add(self.0.len() - 1), text)
    }

    fn file(&self, number: FileNumber) -> &File {
        &self.0[number.get() - 1]
    }

    /// The text at a span.
    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.start..span.end]
    }

    /// Whether any file has this text.
    pub fn contains(&self, text: &str) -> bool {
        self.0.iter().any(|file| file.text.contains(text))
    }

    /// The name of a span's file.
    pub fn file_name(&self, span: Span) -> &str {
        &self.file(span.file).name
    }

    /// The number of an offset's line, and that line's text before the offset.
    fn line(&self, file: FileNumber, offset: usize) -> (usize, &str) {
        let File {
            text, line_starts, ..
        } = self.file(file);
        let line = line_starts.partition_point(|&start| start <= offset);
        (line, &text[line_starts[line - 1]..offset])
    }

    /// The line and the column at which a span starts. Both count from 1, the column in characters.
    pub fn start(&self, span: Span) -> (usize, usize) {
        let (line, before) = self.line(span.file, span.start);
        (line, before.chars().count() + 1)
    }

    /// `file:3,5-9`, or `file:3,5-4,2` across lines. Columns count graphemes from 1, and the end is exclusive.
    pub fn range(&self, span: impl Into<Option<Span>>) -> String {
        let Some(span) = span.into() else {
            return "<nil>".to_owned();
        };
        let [(line, column), (end_line, end_column)] = [span.start, span.end].map(|offset| {
            let (line, before) = self.line(span.file, offset);
            let (file, line_start) = (self.file(span.file), offset - before.len());
            let (text, landmarks) = (&file.text, &file.landmarks);
            let passed = landmarks[..landmarks.partition_point(|&(at, _)| at <= offset)].last();
            let (from, column) = passed
                .copied()
                .filter(|&(at, _)| at >= line_start)
                .unwrap_or((line_start, 1));
            (line, column + text[from..offset].graphemes(true).count())
        });
        let end = if end_line == line {
            String::new()
        } else {
            format!("{end_line},")
        };
        format!("{}:{line},{column}-{end}{end_column}", self.file_name(span))
    }

    /// `RANGE: SUMMARY; DETAIL`, or the summary if that is all there is.
    pub fn describe(&self, diagnostic: &Diagnostic) -> String {
        let (summary, detail) = (&diagnostic.summary, &diagnostic.detail);
        match diagnostic.span {
            None if detail.is_empty() => summary.clone(),
            span => format!("{}: {summary}; {detail}", self.range(span)),
        }
    }

    /// Two lines: a span's first, and marks under the span.
    pub fn excerpt(&self, span: Span) -> String {
        let (number, before) = self.line(span.file, span.start);
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(100))..];
        let rest = self.file(span.file).text[span.start..]
            .lines()
            .next()
            .unwrap_or_default();
        let rest = &rest[..rest.floor_char_boundary(120)];
        let marks = "^".repeat(
            rest[..rest.len().min(span.end - span.start)]
                .graphemes(true)
                .count()
                .max(1),
        );
        let gutter = " ".repeat(number.to_string().len());
        format!(
            "{number} | {before}{rest}\n{gutter} | {}{marks}\n",
            " ".repeat(before.graphemes(true).count())
        )
        .replace('\t', " ")
    }
}
