//! Writing a scalar afresh, and the anchor and tag before any value.

use super::{Emitter, INDENT};
use crate::view::View;
use crate::{Kind, NodeRef, Style, quoting, text};

/// Where a scalar on one line is going.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Block,
    Flow,
    Json,
}

/// The block style in which a value should be written, if any.
#[inline]
pub(super) fn block_style(node: NodeRef<'_>) -> Option<Style> {
    let text = node.text()?;
    let style = match node.style() {
        Some(style @ (Style::Literal | Style::Folded)) => style,
        None | Some(Style::Plain) if text.bytes().any(|byte| byte == b'\n') => Style::Literal,
        _ => return None,
    };
    quoting::fits_block(text).then_some(style)
}

/// Go cannot read a leading tab without the digit either.
pub(super) fn needs_indentation_digit(text: &str) -> bool {
    text.trim_start_matches('\n').starts_with([' ', '\t'])
}

impl<'a> Emitter<'a, '_> {
    /// Writes a node's anchor and tag, after `separator`. Returns whether it has any.
    pub(super) fn properties(&mut self, node: NodeRef<'a>, separator: &str) -> bool {
        let origin = node.resolved_origin();
        let Some((source, id)) = origin.filter(|(source, id)| source.slot(*id).has_properties)
        else {
            return false;
        };
        let mut words = Vec::from_iter(self.anchors.define(node).map(|name| format!("&{name}")));
        if let Some(tag) = source.tag(id).filter(|_| node.tag().is_some()) {
            let written = source.text[tag.span.clone()].to_owned();
            let is_first = tag.span.start == source.outer_start(id);
            let word = if self.anchors.keeps_tag(source, id) {
                written
            } else {
                format!("!<{}>", tag.name)
            };
            words.insert(if is_first { 0 } else { words.len() }, word);
        }
        if !words.is_empty() {
            self.out.push(separator);
            self.out.push(&words.join(" "));
        }
        !words.is_empty()
    }

    pub(super) fn one_line_scalar(&mut self, node: NodeRef<'a>, syntax: Syntax) {
        let text = node.text().unwrap_or_default();
        let in_flow = syntax != Syntax::Block;
        match (node.kind(), node.style()) {
            (Kind::String, _) if syntax == Syntax::Json => self.double_quoted(text),
            (_, _) if syntax == Syntax::Json => self.out.push(&json_literal(node)),
            (Kind::Null, _) if text.is_empty() => self.out.push("null"),
            (_, Some(Style::SingleQuoted | Style::DoubleQuoted))
                if let Some(raw) = one_line_source(node) =>
            {
                self.out.push(raw);
            }
            (Kind::String, Some(Style::Plain))
                if quoting::fits_plain(text, in_flow) && !quoting::is_misread(text) =>
            {
                self.out.push(text)
            }
            (Kind::String, None) if quoting::is_safe_plain_string(text, in_flow) => {
                self.out.push(text)
            }
            (Kind::String, Some(Style::SingleQuoted)) if quoting::fits_single_quotes(text) => {
                self.out.push(&format!("'{}'", text.replace('\'', "''")));
            }
            (Kind::String, _) => self.double_quoted(text),
            _ => self.out.push(text),
        }
    }

    pub(super) fn double_quoted(&mut self, text: &str) {
        self.out.push(&quoting::double_quoted(text));
    }

    /// Writes the header, the comment beside it and the content, for an entry at `column`.
    pub(super) fn block_scalar(
        &mut self,
        text: &str,
        style: Style,
        comment: Option<&str>,
        column: usize,
    ) {
        let keeps = text.ends_with("\n\n");
        self.out
            .push(if style == Style::Folded { ">" } else { "|" });
        if needs_indentation_digit(text) {
            self.out.push(&INDENT.to_string());
        }
        self.out.push(match text.ends_with('\n') {
            true if keeps => "+",
            true => "",
            false => "-",
        });
        self.trailing_comment(comment);
        self.out.newline();
        let mut previous_folds = false;
        for line in text.strip_suffix('\n').unwrap_or(text).split('\n') {
            if !line.is_empty() {
                // Between two lines that start with text, folding takes one line break away.
                let folds = style == Style::Folded && text::trim_start(line).len() == line.len();
                if std::mem::replace(&mut previous_folds, folds) && folds {
                    self.out.newline();
                }
                self.out.spaces(column + INDENT);
            }
            self.out.line(line);
        }
        self.out.wrote_block_scalar(column + INDENT, keeps);
    }
}

fn one_line_source(node: NodeRef<'_>) -> Option<&str> {
    let View::Parsed(source, id) = node.resolved() else {
        return None;
    };
    Some(source.raw(id)).filter(|raw| !raw.contains('\n'))
}

/// A null, boolean or number, in its own spelling if JSON allows that.
fn json_literal(node: NodeRef<'_>) -> String {
    let text = node.text().unwrap_or_default();
    match node.kind() {
        Kind::Null => "null".to_owned(),
        Kind::Bool => text.to_lowercase(),
        _ if is_json_number(text) => text.to_owned(),
        _ => match node.as_i128() {
            Some(integer) => integer.to_string(),
            None => crate::scalar::format_float(node.as_f64().unwrap_or(f64::NAN)),
        },
    }
}

fn is_json_number(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    is_digits(whole)
        && (whole == "0" || !whole.starts_with('0'))
        && is_digits(fraction)
        && is_digits(crate::scalar::without_sign(exponent))
}
