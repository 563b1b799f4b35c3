//! Writes a string for `yaml.marshal` as OPA does. `krm-yaml` chooses other quotes and folds no lines.

use jiff::tz::TimeZone;
use krm_yaml::Kind;

use crate::error::Result;
use crate::limits::check_string;

/// A line is folded at the first space beyond this column.
const WIDTH: usize = 80;
const OLD_BOOLEANS: [&str; 16] = [
    "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "n", "N", "no", "No", "NO", "off", "Off",
    "OFF",
];
const TIME_LAYOUTS: [&str; 4] = [
    "2006-1-2T15:4:5Z07:00",
    "2006-1-2t15:4:5Z07:00",
    "2006-1-2 15:4:5",
    "2006-1-2",
];

#[derive(Clone, Copy)]
pub(super) enum Position {
    /// A key stays on one line.
    Key,
    /// Further lines of a value start at `indent`.
    Value { indent: usize },
}

pub(super) fn write_scalar(text: &str, position: Position, out: &mut String) -> Result<()> {
    let has_special = text.chars().any(|c| c != '\n' && !is_printable(c));
    let is_block =
        text.contains('\n') && !has_special && !text.contains(" \n") && !text.ends_with(' ');
    match position {
        Position::Value { indent } if is_block => write_block(text, indent, out),
        _ if has_special || text.contains('\n') || looks_like_another_type(text) => write_folded(
            &format!("\"{}\"", text.chars().map(escape).collect::<String>()),
            position,
            out,
        ),
        _ if looks_like_syntax(text) => {
            write_folded(&format!("'{}'", text.replace('\'', "''")), position, out)
        }
        _ => write_folded(text, position, out),
    }
}

fn is_printable(c: char) -> bool {
    matches!(c, ' '..='~' | '\u{a0}'..='\u{fffd}')
        && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

fn looks_like_another_type(text: &str) -> bool {
    let is_time = || {
        TIME_LAYOUTS
            .iter()
            .any(|layout| krm_gotime::parse(text, layout, TimeZone::UTC).is_some())
    };
    Kind::of_plain(text) != Kind::String
        || OLD_BOOLEANS.contains(&text)
        || is_base_60(text)
        || is_time()
}

/// As `1:20`, which YAML 1.1 reads as 80.
fn is_base_60(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let is_digits = |part: &str| part.chars().all(|c| c.is_ascii_digit() || c == '_');
    let is_place =
        |part: &str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    whole.split_once(':').is_some_and(|(first, places)| {
        first.starts_with(|c: char| c.is_ascii_digit())
            && is_digits(first)
            && places.split(':').all(is_place)
            && is_digits(fraction)
    })
}

fn looks_like_syntax(text: &str) -> bool {
    text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || ["- ", "? ", "---", "..."]
            .iter()
            .any(|start| text.starts_with(start))
        || matches!(text, "-" | "?")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
}

fn escape(c: char) -> String {
    let short = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}"
        .chars()
        .zip("0abtnvfre\"\\NLP".chars());
    match (
        short.into_iter().find(|(special, _)| *special == c),
        u32::from(c),
    ) {
        (Some((_, letter)), _) => format!("\\{letter}"),
        _ if is_printable(c) => c.to_string(),
        (_, code @ 0..0x100) => format!("\\x{code:02X}"),
        (_, code @ 0x100..0x1_0000) => format!("\\u{code:04X}"),
        (_, code) => format!("\\U{code:08X}"),
    }
}

fn write_folded(text: &str, position: Position, out: &mut String) -> Result<()> {
    let Position::Value { indent } = position else {
        out.push_str(text);
        return Ok(());
    };
    let mut column = out.chars().rev().take_while(|c| *c != '\n').count();
    let quote_length = usize::from(text.starts_with(['"', '\'']));
    for (offset, c) in text.char_indices() {
        let (before, after) = (&text[..offset], &text[offset + c.len_utf8()..]);
        let is_inside = before.len() > quote_length && after.len() > quote_length;
        // Only double quotes can keep a space at the start of a line.
        let can_break =
            !before.ends_with(' ') && (!after.starts_with(' ') || text.starts_with('"'));
        if c == ' ' && column > WIDTH && is_inside && can_break {
            let escape = if after.starts_with(' ') { "\\" } else { "" };
            out.extend(["\n", &" ".repeat(indent), escape]);
            column = indent + escape.len();
            check_string(out.len())?;
        } else {
            out.push(c);
            column += 1;
        }
    }
    Ok(())
}

fn write_block(text: &str, indent: usize, out: &mut String) -> Result<()> {
    let indent_hint = if text.starts_with([' ', '\n']) {
        "2"
    } else {
        ""
    };
    let end_hint = match text.strip_suffix('\n') {
        None => "-",
        Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+",
        Some(_) => "",
    };
    out.extend(["|", indent_hint, end_hint, "\n"]);
    for line in text.split_inclusive('\n') {
        if line != "\n" {
            out.push_str(&" ".repeat(indent));
        }
        out.push_str(line);
        check_string(out.len())?;
    }
    Ok(())
}
