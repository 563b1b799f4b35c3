//! Plain text.

use unicode_segmentation::UnicodeSegmentation;

use super::signature::{Param::*, *};
use crate::{Type, Value};

pub(super) const TABLE: &[Function] = &[
    function("chomp", &[Str], STRING, |a| {
        Ok(a.text(0).trim_end_matches(['\r', '\n']).into())
    }),
    function("endswith", &[Str, Str], BOOL, |a| {
        Ok(a.text(0).ends_with(a.text(1)).into())
    }),
    function("indent", &[Num, Str], STRING, indent),
    function("join", &[Str, Strings], STRING, join).at_least(2),
    function("lower", &[Str], STRING, |a| {
        Ok(a.text(0).chars().map(lower).collect::<String>().into())
    }),
    function("split", &[Str, Str], STRINGS, split),
    function("startswith", &[Str, Str], BOOL, |a| {
        Ok(a.text(0).starts_with(a.text(1)).into())
    }),
    function("strcontains", &[Str, Str], BOOL, |a| {
        Ok(a.text(0).contains(a.text(1)).into())
    }),
    function("strrev", &[Str], STRING, |a| {
        Ok(a.text(0).graphemes(true).rev().collect::<String>().into())
    }),
    function("substr", &[Str, Num, Num], STRING, substr),
    function("title", &[Str], STRING, |a| Ok(title(a.text(0)).into())),
    function("trim", &[Str, Str], STRING, |a| {
        Ok(trim(a.text(0), a.text(1)).into())
    }),
    function("trimprefix", &[Str, Str], STRING, |a| {
        Ok(a.text(0)
            .strip_prefix(a.text(1))
            .unwrap_or(a.text(0))
            .into())
    }),
    function("trimspace", &[Str], STRING, |a| Ok(a.text(0).trim().into())),
    function("trimsuffix", &[Str, Str], STRING, |a| {
        Ok(a.text(0)
            .strip_suffix(a.text(1))
            .unwrap_or(a.text(0))
            .into())
    }),
    function("upper", &[Str], STRING, |a| {
        Ok(a.text(0).chars().map(upper).collect::<String>().into())
    }),
];

fn lower(c: char) -> char {
    // Only `İ` maps to several, and the first is its simple mapping.
    c.to_lowercase().next().unwrap_or(c)
}

fn upper(c: char) -> char {
    // Of the letters that map to several, only Greek ones with an iota below have a simple mapping too.
    let offset = match u32::from(c) {
        0x1f80..=0x1f87 | 0x1f90..=0x1f97 | 0x1fa0..=0x1fa7 => 8,
        0x1fb3 | 0x1fc3 | 0x1ff3 => 9,
        _ if c.to_uppercase().len() == 1 => return c.to_uppercase().next().unwrap_or(c),
        _ => 0,
    };
    char::from_u32(u32::from(c) + offset).unwrap_or(c)
}

fn title(text: &str) -> String {
    let is_separator =
        |c: char| c.is_whitespace() || c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_';
    // Digraphs have a title case of their own, and Georgian has none.
    let capital = |c| match c {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        '\u{10d0}'..='\u{10ff}' => c,
        _ => upper(c),
    };
    let before = [' '].into_iter().chain(text.chars());
    text.chars()
        .zip(before)
        .map(|(c, before)| if is_separator(before) { capital(c) } else { c })
        .collect()
}

fn trim<'a>(text: &'a str, unwanted: &str) -> &'a str {
    let mut set = std::collections::BTreeSet::new();
    set.extend(unwanted.chars());
    text.trim_matches(|c| set.contains(&c))
}

fn indent(args: &Args) -> Outcome {
    let (width, text) = (args.count(0)?, args.text(1));
    let added = text.matches('\n').count().saturating_mul(width);
    check_size(added.saturating_add(text.len()))?;
    Ok(text
        .replace('\n', &format!("\n{}", " ".repeat(width.min(added))))
        .into())
}

fn join(args: &Args) -> Outcome {
    let (mut out, mut separator) = (String::new(), "");
    for at in 1..args.len() {
        for text in args.texts(at)? {
            append(&mut out, std::mem::replace(&mut separator, args.text(0)))?;
            append(&mut out, text)?;
        }
    }
    Ok(out.into())
}

fn split(args: &Args) -> Outcome {
    let pieces = args
        .text(1)
        .split(args.text(0))
        .filter(|piece| !piece.is_empty() || !args.text(0).is_empty());
    Ok(Value::list(
        Type::String,
        gather(pieces.map(|piece| Ok(piece.into())))?,
    ))
}

fn substr(args: &Args) -> Outcome {
    let (graphemes, offset, length) =
        (args.text(0).graphemes(true), args.whole(1)?, args.whole(2)?);
    let start = if offset < 0 {
        (graphemes.clone().count() as i64 + offset).max(0)
    } else {
        offset
    };
    let length = if length < 0 || length == 0 && offset < 0 {
        usize::MAX
    } else {
        length as usize
    };
    Ok(graphemes
        .skip(start as usize)
        .take(length)
        .collect::<String>()
        .into())
}
