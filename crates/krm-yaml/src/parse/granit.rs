//! The only module that knows granit-parser: it turns that parser's events into calls on the [`Builder`].

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{
    Chomping, ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, StructureStyle,
};

use super::Fault;
use super::builder::{BlockHeader, Builder};
use crate::limits::too_deep;
use crate::source::{Shape, SlotId, Tag, Tape};
use crate::text;

/// Each repair parses the text again, so their number is bounded.
const MAX_REPAIRED_COMMENTS: usize = 64;

enum Failure {
    Syntax(ScanError),
    Refused(Fault),
}

pub(super) fn build_tape(text: &str, max_values: usize) -> Result<Tape, Fault> {
    let mut readable = Cow::Borrowed(text);
    let mut repairs = 0;
    loop {
        let error = match read_events(&readable, max_values) {
            Ok(tape) => return Ok(tape),
            Err(Failure::Refused(fault)) => return Err(fault),
            Err(Failure::Syntax(error)) => error,
        };
        let offset = error.marker().byte_offset().unwrap_or(0).min(text.len());
        let is_tight_comment = matches!(error.kind(), ErrorKind::CommentNotSeparated)
            && text.as_bytes().get(offset) == Some(&b'#');
        if !is_tight_comment || repairs == MAX_REPAIRED_COMMENTS {
            return Err(explain(&error, text, offset));
        }
        // Go accepts `"x"# note` and granit does not. Blanking the comment in a copy moves no offset.
        let length = text::rest_of_line(text, offset).len();
        // It must not hide a character that no comment may hold.
        if let Err(Failure::Syntax(error)) = read_events(&text[offset..offset + length], max_values)
        {
            let offset = offset + error.marker().byte_offset().unwrap_or(0).min(length);
            return Err(explain(&error, text, offset));
        }
        readable
            .to_mut()
            .replace_range(offset..offset + length, &" ".repeat(length));
        repairs += 1;
    }
}

/// The value of a text that is one quoted scalar.
pub(super) fn decode_quoted(written: &str) -> Option<Cow<'_, str>> {
    Parser::new_from_str(written)
        .map_while(Result::ok)
        .find_map(|(event, _)| match event {
            Event::Scalar { value, .. } => Some(value),
            _ => None,
        })
}

fn explain(error: &ScanError, text: &str, offset: usize) -> Fault {
    let fault = |message| Fault { offset, message };
    let line_start = text::line_start(text, text.floor_char_boundary(offset));
    let line = text::rest_of_line(text, line_start);
    let advice = match error.kind() {
        ErrorKind::RecursionLimitExceeded => return fault(too_deep().to_string()),
        _ if line.contains("{{") => {
            "; this looks like a template, so render it first or quote the value"
        }
        ErrorKind::UnknownAnchor => {
            "; define the anchor earlier in the document, or quote a value that starts with `*`"
        }
        ErrorKind::MappingValueNotAllowed => {
            "; check the indentation, or quote a value that contains `: `"
        }
        _ if text::has_leading_tab(line) => "; indent with spaces, not tabs",
        _ => "",
    };
    let cause = error.info().to_string();
    let cause = cause.replace(char::is_control, "\u{fffd}");
    fault(format!("invalid YAML: {cause}{advice}"))
}

/// Past `max_values` it gives up, with a tape that is good only for counting.
fn read_events(text: &str, max_values: usize) -> Result<Tape, Failure> {
    let options = granit_parser::options! {
        // The next two follow Go's readers where they depart from YAML 1.2.
        block_scalar_eof_without_line_feed: true,
        strict_indentation: false,
        emit_comments: false,
        emit_anchor_events: true,
    };
    let mut builder = Builder::new(text);
    let mut anchored: Vec<SlotId> = Vec::new();
    for next in Parser::new_from_str_with_options(text, options) {
        if builder.value_count() > max_values {
            break;
        }
        let (event, span) = next.map_err(Failure::Syntax)?;
        let range = bytes(&span);
        match &event {
            Event::Scalar { value, style, .. } => match style {
                ScalarStyle::Plain { implicit: true, .. } => builder.omitted(),
                ScalarStyle::SingleQuoted { .. } => {
                    builder.flow_scalar(Shape::SingleQuoted, range, value)
                }
                ScalarStyle::DoubleQuoted { .. } => {
                    builder.flow_scalar(Shape::DoubleQuoted, range, value)
                }
                ScalarStyle::Literal { syntax, .. } | ScalarStyle::Folded { syntax, .. } => {
                    let header = syntax.and_then(|syntax| {
                        Some(BlockHeader {
                            span: syntax.header_byte_range(&span)?,
                            content_indent: syntax.content_indent as usize,
                            keeps: syntax.chomping == Chomping::Keep,
                            strips: syntax.chomping == Chomping::Strip,
                        })
                    });
                    let header = header
                        .ok_or_else(|| refused(range.start, "this block scalar is too large"))?;
                    builder.block_scalar(&header, range.end, value);
                }
                // The printer takes such a line for an empty one, and would write on in the value.
                _ if text[range.clone()].lines().last().map(str::trim_start) == Some(text::BOM) => {
                    let advice = "this value ends in a lone byte order mark; delete that invisible character";
                    return Err(refused(range.end - text::BOM.len(), advice));
                }
                _ => builder.flow_scalar(Shape::Plain, range, value),
            },
            Event::MappingStart { style, .. } => {
                let shape = match style {
                    StructureStyle::Block => Shape::BlockMapping,
                    _ if text[range.clone()].starts_with('{') => Shape::FlowMapping,
                    _ => Shape::FlowPair,
                };
                builder.open(shape, range.start).map_err(Failure::Refused)?;
            }
            Event::SequenceStart { style, .. } => {
                let shape = match style {
                    StructureStyle::Block => Shape::BlockSequence,
                    _ => Shape::FlowSequence,
                };
                builder.open(shape, range.start).map_err(Failure::Refused)?;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => builder.close(range.start),
            &Event::Anchor { anchor_id, .. } => {
                anchored.resize(anchored.len().max(anchor_id + 1), 0);
                anchored[anchor_id] = builder.anchor(range);
            }
            &Event::Alias { anchor_id, .. } => {
                let target = anchored
                    .get(anchor_id)
                    .ok_or_else(|| refused(range.start, "unknown anchor"))?;
                builder.alias(range, *target).map_err(Failure::Refused)?;
            }
            Event::DocumentStart { explicit, .. } => {
                builder.start_document(explicit.then_some(range.start))
            }
            Event::DocumentEnd { explicit, .. } => {
                builder.end_document(explicit.then_some(range.start))
            }
            _ => {}
        }
        if let Some(tag) = event.tag()
            && let Some(written) = span.tag_span()
        {
            let span = bytes(&written);
            let name = format!("{}{}", tag.handle(), tag.suffix());
            builder.tag(Tag {
                needs_directive: needs_directive(&text[span.clone()], &name),
                span,
                name,
            });
        }
    }
    Ok(builder.finish())
}

fn needs_directive(written: &str, name: &str) -> bool {
    match written.strip_prefix("!!") {
        Some(_) => !name.starts_with(crate::scalar::CORE_TAG_PREFIX),
        None => {
            !written.starts_with("!<") && (written[1..].contains('!') || !name.starts_with('!'))
        }
    }
}

fn bytes(span: &Span) -> Range<usize> {
    span.byte_range().unwrap_or_default()
}

fn refused(offset: usize, message: &str) -> Failure {
    Failure::Refused(Fault {
        offset,
        message: message.to_owned(),
    })
}
