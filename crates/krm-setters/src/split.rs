//! Choosing among the ways in which a field's text fits its mark.
//!
//! `proj-redis-bucket` fits `${project}-${name}` in two ways. If only `name` is given, the wrong
//! one makes the field grow at every run.

use std::collections::{BTreeMap, HashSet};

use crate::Pattern;

/// A search recurses once for each reference, and can try many places for each. Past these limits
/// it finds nothing, and the field is only [read back](Pattern::read_back).
const MAX_REFERENCES: usize = 100;
const MAX_STEPS: usize = 200_000;

/// A value for each of several setters, by name.
pub type Values<'a> = BTreeMap<&'a str, &'a str>;

/// How a field's text is divided among the setters of its mark.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Split<'a> {
    /// The part of each setter. It is empty if the text does not fit the mark.
    pub values: Values<'a>,
    /// Another division that agrees as well with what was preferred, if there is one.
    pub alternative: Option<Values<'a>>,
}

impl<'a> Pattern<'a> {
    /// Divides a field's text among the setters.
    ///
    /// It prefers a split that agrees with the values that other fields have `shown`, and next one
    /// that has the `given` values already. After that, the earlier references take as much as they
    /// can. `shown` and `given` need to hold only this pattern's setters.
    pub fn split(&self, text: &'a str, shown: &Values<'a>, given: &Values<'a>) -> Split<'a> {
        let fits = |text, fixed: &Values<'a>| self.fit(text, fixed, Order::LongestFirst).is_some();
        let subject = if fits(text, &Values::new()) || fits(text, given) {
            text
        } else {
            self.matched_part(text).unwrap_or(text)
        };

        // What is shown of a setter that is not given comes first, since that part is kept.
        let (replaced, kept): (Vec<_>, Vec<_>) = shown
            .iter()
            .partition(|(name, _)| given.contains_key(*name));
        let single = |(&name, &value)| Values::from([(name, value)]);
        // An empty or multi-line value may fit only together with the other given ones.
        let preferences = (kept.into_iter().chain(replaced).map(single))
            .chain([given.clone()])
            .chain(given.iter().map(single));
        let mut fixed = Values::new();
        for mut preferred in preferences {
            preferred.extend(&fixed);
            if preferred.len() > fixed.len() && fits(subject, &preferred) {
                fixed = preferred;
            }
        }

        let read_back = Values::from_iter(self.read_back(text));
        if fixed.is_empty() && read_back.is_empty() {
            return Split::default();
        }
        let values = self
            .fit(subject, &fixed, Order::LongestFirst)
            .unwrap_or(read_back);
        let alternative = self.fit(subject, &fixed, Order::ShortestFirst);
        Split {
            alternative: alternative.filter(|other| *other != values),
            values,
        }
    }

    /// The values that a field's text shows without doubt: it fits the mark as a whole, and they
    /// are the same however it is divided.
    pub fn certain_values(&self, text: &'a str, given: &Values<'a>) -> Values<'a> {
        let free = Values::new();
        let (Some(mut values), Some(shortest)) = (
            self.fit(text, &free, Order::LongestFirst),
            self.fit(text, &free, Order::ShortestFirst),
        ) else {
            return free;
        };
        // Only a given value can be empty, so this split can lie outside the other two.
        let as_given = self.fit(text, given, Order::LongestFirst);
        for other in as_given.into_iter().chain([shortest]) {
            values.retain(|name, value| other.get(name) == Some(value));
        }
        values
    }

    /// Values that make the pattern equal to the whole text. One that is not `fixed` is part of one
    /// line, and is not empty.
    fn fit(&self, text: &'a str, fixed: &Values<'a>, order: Order) -> Option<Values<'a>> {
        if self.parts.len() > MAX_REFERENCES {
            return None;
        }
        let mut names = HashSet::new();
        let mut free_names = self.names().filter(|name| !fixed.contains_key(name));
        let mut search = Search {
            pattern: self,
            order,
            values: fixed.clone(),
            has_repeats: free_names.any(|name| !names.insert(name)),
            dead_ends: HashSet::new(),
            steps_left: MAX_STEPS,
        };
        search.fits(0, text).then_some(search.values)
    }
}

/// Which values the earlier references try first.
#[derive(Clone, Copy)]
enum Order {
    LongestFirst,
    ShortestFirst,
}

struct Search<'p, 'a> {
    pattern: &'p Pattern<'a>,
    order: Order,
    values: Values<'a>,
    /// A setter occurs twice, so whether the rest fits depends on the values chosen so far.
    has_repeats: bool,
    /// Each reference, with the length of a rest of the text that is known not to fit from there.
    dead_ends: HashSet<(usize, usize)>,
    steps_left: usize,
}

impl<'a> Search<'_, 'a> {
    /// Whether the rest of the text fits the pattern from the literal before a reference on.
    fn fits(&mut self, reference: usize, rest: &'a str) -> bool {
        let Some(&(literal, name)) = self.pattern.parts.get(reference) else {
            return rest == self.pattern.tail;
        };
        let Some(rest) = rest.strip_prefix(literal) else {
            return false;
        };
        if let Some(value) = self.values.get(name) {
            return rest
                .strip_prefix(value)
                .is_some_and(|rest| self.fits(reference + 1, rest));
        }
        if !self.has_repeats && !self.dead_ends.insert((reference, rest.len())) {
            return false;
        }
        let line = rest.split('\n').next().unwrap_or_default();
        let mut ends = line.char_indices().map(|(at, last)| at + last.len_utf8());
        while self.steps_left > 0 {
            self.steps_left -= 1;
            let end = match self.order {
                Order::LongestFirst => ends.next_back(),
                Order::ShortestFirst => ends.next(),
            };
            let Some(end) = end else { break };
            self.values.insert(name, &rest[..end]);
            if self.fits(reference + 1, &rest[end..]) {
                return true;
            }
        }
        self.values.remove(name);
        false
    }
}
