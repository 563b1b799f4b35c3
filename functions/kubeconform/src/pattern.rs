//! The regular expressions of CustomResourceDefinitions, compiled on first use and paid for by their size.

use std::collections::HashMap;

use krm_gocompat::Regex;
use krm_sdk::Result;

use crate::budget::{Budget, text_weight};

const STEPS_TO_COMPILE: usize = 2000;
const STEPS_PER_STATE: usize = 10;
/// At worst, matching visits every state for every byte.
const VISITS_PER_STEP: usize = 256;
/// A class such as `\pL` becomes many states.
const UNICODE_CLASS_STATES: usize = 300;
/// The compiler gives up at about this size, so no pattern costs more.
const MAX_STATES: usize = 200_000;

#[derive(Default)]
pub(crate) struct Patterns(HashMap<String, Option<(Regex, usize)>>);

impl Patterns {
    /// A pattern that does not compile allows everything.
    pub(crate) fn allows(
        &mut self,
        pattern: &str,
        text: &str,
        budget: &mut Budget<'_>,
    ) -> Result<bool> {
        budget.spend(text_weight(pattern))?;
        if !self.0.contains_key(pattern) {
            let states = estimate_states(pattern);
            budget.spend(STEPS_TO_COMPILE + pattern.len() + states * STEPS_PER_STATE)?;
            self.0.insert(
                pattern.to_owned(),
                krm_gocompat::regex(pattern)
                    .ok()
                    .map(|regex| (regex, states)),
            );
        }
        let Some((regex, states)) = &self.0[pattern] else {
            return Ok(true);
        };
        budget.spend(states.saturating_mul(text.len()) / VISITS_PER_STEP)?;
        Ok(regex.is_match(text))
    }
}

/// Roughly the length of a pattern once its counted repetitions are written out.
fn estimate_states(pattern: &str) -> usize {
    let (mut total, mut last, mut groups) = (0_usize, 0_usize, Vec::new());
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        let added = match c {
            '(' => {
                groups.push(total);
                continue;
            }
            ')' => {
                last = total - groups.pop().unwrap_or(total);
                continue;
            }
            '{' if let Some((count, rest)) = repetition(chars.as_str()) => {
                chars = rest.chars();
                let added = last.saturating_mul(count.saturating_sub(1));
                last = last.saturating_add(added);
                added
            }
            _ => {
                last = if c == '[' {
                    class_states(&mut chars)
                } else {
                    atom_states(c, &mut chars)
                };
                last
            }
        };
        total = total.saturating_add(added);
    }
    total.min(MAX_STATES)
}

/// The largest count in `2,5}`, and what follows.
fn repetition(text: &str) -> Option<(usize, &str)> {
    let (counts, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ',')?);
    Some((
        counts
            .split(',')
            .filter_map(|count| count.parse().ok())
            .max()?,
        rest.strip_prefix('}')?,
    ))
}

fn atom_states(first: char, rest: &mut std::str::Chars<'_>) -> usize {
    if first != '\\' || !matches!(rest.next(), Some('p' | 'P')) {
        return 1;
    }
    if rest.next() == Some('{') {
        rest.find(|&c| c == '}');
    }
    UNICODE_CLASS_STATES
}

fn class_states(rest: &mut std::str::Chars<'_>) -> usize {
    let mut states = 1;
    while let Some(c) = rest.next().filter(|&c| c != ']') {
        states = states.max(atom_states(c, rest));
    }
    states
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repetitions_multiply() {
        for (pattern, states) in [
            ("abc", 3),
            ("a[b-z]{0,9}", 10),
            ("(ab{3}){5}", 20),
            (r"\p{L}{2}", 600),
            ("){x", 2),
        ] {
            assert_eq!(estimate_states(pattern), states, "{pattern}");
        }
        assert_eq!(
            estimate_states(&"a{99999999}".repeat(9).replace("}a", "}")),
            MAX_STATES
        );
    }
}
