//! The text of a mark.

use std::fmt;

/// Literal text with `${name}` references.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern<'a> {
    text: &'a str,
    /// Each reference, after the literal before it.
    pub(crate) parts: Vec<(&'a str, &'a str)>,
    pub(crate) tail: &'a str,
}

impl<'a> Pattern<'a> {
    /// Every text is a pattern.
    pub fn new(text: &'a str) -> Self {
        let (mut parts, mut tail) = (Vec::new(), text);
        while let Some(start) = tail.as_bytes().windows(2).position(|pair| pair == b"${")
            && let Some(length) = tail[start..].bytes().position(|byte| byte == b'}')
        {
            parts.push((&tail[..start], &tail[start + 2..start + length]));
            tail = &tail[start + length + 1..];
        }
        Self { text, parts, tail }
    }

    /// The names that it refers to, in order.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.parts.iter().map(|&(_, name)| name)
    }

    /// The pattern's text, with what `replace` makes of each part that is no reference.
    pub fn with_literals(&self, mut replace: impl FnMut(&str) -> String) -> String {
        let mut text = String::new();
        for (literal, name) in &self.parts {
            text.extend([&replace(literal), "${", name, "}"]);
        }
        text + &replace(self.tail)
    }

    /// The name, if it is one reference and nothing else.
    pub fn sole_name(&self) -> Option<&'a str> {
        if let ([("", name)], "") = (&self.parts[..], self.tail) {
            Some(name)
        } else {
            None
        }
    }

    /// The text with each reference replaced, or else the names that have no value.
    pub fn fill<'v>(
        &self,
        value_of: impl Fn(&str) -> Option<&'v str>,
    ) -> Result<String, Vec<&'a str>> {
        let mut missing = Vec::new();
        let mut text = String::new();
        for &(literal, name) in &self.parts {
            match value_of(name) {
                Some(value) => text.extend([literal, value]),
                None if missing.contains(&name) => {}
                None => missing.push(name),
            }
        }
        if missing.is_empty() {
            Ok(text + self.tail)
        } else {
            Err(missing)
        }
    }

    /// The values that a field's text gives its setters, each name once. There are none unless all can be read.
    ///
    /// This is a search for the literals with a greedy `(.*)` for each reference, so it stays within one line, and each
    /// literal after the first lies as far to the right as it can.
    pub fn read_back<'t>(&self, text: &'t str) -> Vec<(&'a str, &'t str)> {
        let mut values = text
            .split('\n')
            .find_map(|line| self.read_line(line))
            .unwrap_or_default();
        if values.iter().any(|(_, value)| value.is_empty()) {
            values.clear();
        }
        values.sort_by_key(|&(name, _)| name);
        values.dedup_by_key(|&mut (name, _)| name);
        values
    }

    /// The part of a text that [`read_back`](Self::read_back) reads, from the first literal through
    /// the last.
    pub(crate) fn matched_part<'t>(&self, text: &'t str) -> Option<&'t str> {
        let line = text
            .split('\n')
            .find(|line| self.read_line(line).is_some())?;
        let start = line.find(self.parts.first()?.0)?;
        line.get(start..line.rfind(self.tail)? + self.tail.len())
    }

    /// From the last reference to the first.
    fn read_line<'t>(&self, line: &'t str) -> Option<Vec<(&'a str, &'t str)>> {
        let ((head, first), others) = self.parts.split_first()?;
        let (mut rest, _) = line.split_once(head)?.1.rsplit_once(self.tail)?;
        let mut values = Vec::new();
        for &(literal, name) in others.iter().rev() {
            let value;
            (rest, value) = rest.rsplit_once(literal)?;
            values.push((name, value));
        }
        values.push((first, rest));
        Some(values)
    }
}

impl fmt::Display for Pattern<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text)
    }
}

#[test]
fn reading_back_is_what_the_regular_expression_would_give() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut pick = |pieces: &[&str], most| {
        (0..rng.usize(..=most))
            .map(|_| pieces[rng.usize(..pieces.len())])
            .collect::<String>()
    };
    let mut read = 0;
    for _ in 0..4000 {
        let (written, text) = (
            pick(&["${a}", "${b}", "-", "é", "-é"], 4),
            pick(&["x", "-", "é", "-", "é", "\n"], 9),
        );
        let pattern = Pattern::new(&written);
        let regex =
            krm_gocompat::regex(&written.replace("${a}", "(.*)").replace("${b}", "(.*)")).unwrap();
        let groups: Vec<&str> = regex
            .captures(&text)
            .iter()
            .flat_map(|groups| groups.iter().skip(1).flatten())
            .map(|group| group.as_str())
            .collect();
        let expected: std::collections::BTreeMap<_, _> = pattern
            .names()
            .zip(groups.clone())
            .filter(|_| !groups.contains(&""))
            .collect();
        read += expected.len();
        assert_eq!(
            pattern.read_back(&text),
            Vec::from_iter(expected),
            "{written:?} on {text:?}"
        );
    }
    assert!(read > 200);
}
