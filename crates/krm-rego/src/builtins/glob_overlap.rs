//! `regex.globs_match`: whether one text fits two patterns made of `.`, `[a-z]`, `*` and `+`.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::{Args, Defined, Outcome, Table};
use crate::error::Error;
use crate::limits::check_items;

pub(super) const TABLE: Table = &[(
    "regex.globs_match",
    "string, string -> boolean",
    globs_match,
)];

#[derive(Clone)]
struct Token {
    characters: Vec<RangeInclusive<char>>,
    /// Whether it stands for any number of characters, and not for one.
    repeats: bool,
}

impl Token {
    fn overlaps(&self, other: &Self) -> bool {
        let overlap = |a: &RangeInclusive<char>, b: &RangeInclusive<char>| {
            a.start() <= b.end() && b.start() <= a.end()
        };
        self.characters
            .iter()
            .any(|a| other.characters.iter().any(|b| overlap(a, b)))
    }
}

/// `a+` becomes `a` and `a*`. So does a final `a*`, which in OPA needs a character to match.
fn tokens(pattern: &str) -> Option<Vec<Token>> {
    let (mut tokens, mut chars) = (Vec::new(), pattern.chars().peekable());
    while let Some(c) = chars.next() {
        let characters = match c {
            '*' | '+' | ']' => return None,
            '.' => vec!['\0'..=char::MAX],
            '\\' => chars.next().map(|c| vec![c..=c])?,
            '[' => {
                let mut ranges = Vec::new();
                while chars.next_if_eq(&']').is_none() {
                    let first = chars.next().filter(|c| *c != '-')?;
                    let low = if first == '\\' { chars.next()? } else { first };
                    let high = if chars.next_if_eq(&'-').is_some() {
                        chars.next()?
                    } else {
                        low
                    };
                    ranges.push((low <= high).then_some(low..=high)?);
                }
                ranges
            }
            _ => vec![c..=c],
        };
        let flag = chars.next_if(|c| matches!(c, '*' | '+'));
        if flag != Some('*') || chars.peek().is_none() {
            tokens.push(Token {
                characters: characters.clone(),
                repeats: false,
            });
        }
        if flag.is_some() {
            tokens.push(Token {
                characters,
                repeats: true,
            });
        }
    }
    Some(tokens)
}

/// Searches the pairs of positions that the same text can reach in both patterns.
fn globs_match(args: &Args<'_>) -> Outcome {
    check_items(args.text(0)?.len() + args.text(1)?.len())?;
    let (left, right) = (
        tokens(args.text(0)?).defined()?,
        tokens(args.text(1)?).defined()?,
    );
    let (mut seen, mut open) = (HashSet::new(), vec![(0, 0)]);
    while let Some((i, j)) = open.pop() {
        if !seen.insert((i, j)) {
            continue;
        }
        args.spend(args[0].weight() * args[1].weight())?;
        check_items(seen.len())?;
        let (a, b) = (left.get(i), right.get(j));
        open.extend(a.filter(|a| a.repeats).map(|_| (i + 1, j)));
        open.extend(b.filter(|b| b.repeats).map(|_| (i, j + 1)));
        if let (Some(a), Some(b)) = (a, b)
            && a.overlaps(b)
        {
            open.push((i + usize::from(!a.repeats), j + usize::from(!b.repeats)));
        }
    }
    let has_common_text = seen.contains(&(left.len(), right.len()));
    // OPA misses some of these texts, so its answer is not known.
    if has_common_text
        && (has_adjacent_repeats(args.text(0)?) || has_adjacent_repeats(args.text(1)?))
    {
        return Err(Error::invalid(
            "regex.globs_match does not support two repeats in a row, as in `a*b*`",
        )
        .into());
    }
    Ok(has_common_text.into())
}

fn has_adjacent_repeats(pattern: &str) -> bool {
    let parts: Vec<_> = pattern.split_inclusive(['*', '+']).collect();
    let is_one_repeat = |part: &&str| {
        part.strip_suffix(['*', '+'])
            .and_then(tokens)
            .is_some_and(|tokens| tokens.len() == 1)
    };
    parts.iter().skip(1).any(is_one_repeat)
}
