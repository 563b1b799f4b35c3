//! A text that is random only in part, such as a URL with a password. The parts that two runs of helm agree
//! on come from the chart, and the others from the text that was written before.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

const PEM_START: &str = "-----BEGIN";

/// For each draw of this run, the one that was first written.
#[derive(Default)]
pub(super) struct Draws(HashMap<String, String>);

/// Where a text has a draw.
struct Hole {
    range: Range<usize>,
    /// The word that it is in.
    word: Range<usize>,
    /// The long words inside it that both runs have, as a host between a user and a password.
    fixed_inside: Vec<String>,
}

impl Draws {
    /// `new` with the draws of `old`. `twin` is the same text from a second run.
    pub(super) fn restore(&mut self, new: &str, twin: &str, old: Option<&str>) -> String {
        let decode = |text: &str| String::from_utf8(STANDARD.decode(text).ok()?).ok();
        match (decode(new), decode(twin), old.map(decode)) {
            (Some(new), Some(twin), None) => STANDARD.encode(self.fill(&new, &twin, None)),
            (Some(new), Some(twin), Some(Some(old))) => {
                STANDARD.encode(self.fill(&new, &twin, Some(&old)))
            }
            _ => self.fill(new, twin, old),
        }
    }

    fn fill(&mut self, new: &str, twin: &str, old: Option<&str>) -> String {
        let (mut filled, mut end, mut used) = (String::new(), 0, HashSet::new());
        for hole in holes(new, twin) {
            let drawn = &new[hole.range.clone()];
            let first = match old {
                Some(old) if drawn == new && hole.fixed_inside.is_empty() => Some(old),
                Some(old) => find_draw(old, new, &hole, &mut used),
                None => None,
            };
            if let Some(first) = first {
                self.0
                    .entry(drawn.to_owned())
                    .or_insert_with(|| first.to_owned());
            }
            filled += &new[end..hole.range.start];
            filled += first
                .or(self.0.get(drawn).map(String::as_str))
                .unwrap_or(drawn);
            end = hole.range.end;
        }
        filled + &new[end..]
    }
}

fn holes(new: &str, twin: &str) -> Vec<Hole> {
    let (words, twin_words) = (words(new), words(twin));
    let pairs = || {
        words
            .iter()
            .cloned()
            .zip(twin_words.iter().map(|word| &twin[word.clone()]))
    };
    if words.len() != twin_words.len()
        || is_time(new)
        || pairs().all(|(word, other)| new[word] != *other && !other.starts_with(PEM_START))
            && fixed_start(new, twin).is_empty()
    {
        return vec![hole_in(new, 0..new.len(), twin)];
    }
    let differing = pairs().filter(|(word, other)| new[word.clone()] != **other);
    differing
        .map(|(word, other)| hole_in(new, word, other))
        .collect()
}

/// The parts between white space. A key or a certificate is one, since its lines only make sense together.
fn words(text: &str) -> Vec<Range<usize>> {
    let (mut words, mut end) = (Vec::new(), 0);
    while let Some(skipped) = text[end..].find(|c: char| !c.is_whitespace()) {
        let start = end + skipped;
        let rest = &text[start..];
        let pem_length = rest
            .starts_with(PEM_START)
            .then(|| rest.find("-----END"))
            .flatten();
        let length = pem_length.or(rest.find(char::is_whitespace));
        end = start + length.unwrap_or(rest.len());
        words.push(start..end);
    }
    words
}

/// Two runs agree on the start of the present time, but a later render would not.
fn is_time(text: &str) -> bool {
    let shape = text
        .chars()
        .map(|c| if c.is_ascii_digit() { '0' } else { c });
    shape.take(10).eq("0000-00-00".chars())
}

fn hole_in(text: &str, word: Range<usize>, twin: &str) -> Hole {
    let own = &text[word.clone()];
    if own.starts_with(PEM_START) || is_time(own) {
        let (range, fixed_inside) = (word.clone(), Vec::new());
        return Hole {
            range,
            word,
            fixed_inside,
        };
    }
    let start = fixed_start(own, twin).len();
    let (own, twin) = (&own[start..], &twin[start..]);
    let end = fixed_length(own.chars().rev(), twin.chars().rev());
    let long_words = |text: &str| -> HashSet<String> {
        let parts = text[..text.len() - end].split(|c: char| !c.is_alphanumeric());
        parts
            .filter(|part| part.len() >= 5)
            .map(str::to_owned)
            .collect()
    };
    Hole {
        range: word.start + start..word.end - end,
        fixed_inside: long_words(own)
            .intersection(&long_words(twin))
            .cloned()
            .collect(),
        word,
    }
}

/// The start that two texts share, up to a separator.
pub(crate) fn fixed_start<'a>(one: &'a str, other: &str) -> &'a str {
    &one[..fixed_length(one.chars(), other.chars())]
}

/// Two draws can start with the same characters by chance, so what they share counts only up to a separator.
fn fixed_length(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    let (mut fixed, mut length) = (0, 0);
    let (mut has_word, mut is_after_word) = (false, false);
    for (c, _) in one.zip(other).take_while(|(a, b)| a == b) {
        length += c.len_utf8();
        // Base64 and bcrypt draw these too.
        let may_be_drawn = matches!(c, '+' | '/' | '.') && !is_after_word;
        is_after_word = c.is_alphanumeric();
        has_word |= is_after_word;
        if has_word && !is_after_word && !may_be_drawn {
            fixed = length;
        }
    }
    fixed
}

/// The part of `old` that was drawn for a hole of `new`: the one whose surroundings are most alike.
fn find_draw<'a>(
    old: &'a str,
    new: &str,
    hole: &Hole,
    used: &mut HashSet<usize>,
) -> Option<&'a str> {
    let (before, after) = (&new[..hole.range.start], &new[hole.range.end..]);
    let (prefix, suffix) = (
        &before[hole.word.start..],
        &new[hole.range.end..hole.word.end],
    );
    let is_pem = new[hole.range.clone()].starts_with(PEM_START);
    let is_edge = |at: usize| {
        let is_inside_word = |c: char| c.is_alphanumeric();
        old.is_char_boundary(at)
            && !(old[..at].ends_with(is_inside_word) && old[at..].starts_with(is_inside_word))
    };
    let mut candidates = Vec::new();
    for word in words(old).into_iter().chain(std::iter::once(0..old.len())) {
        let text = &old[word.clone()];
        if text.starts_with(PEM_START) != is_pem {
            continue;
        }
        // A draw keeps its length when what is around it changes.
        for start in word.clone().filter(|_| !is_pem) {
            let end = start + hole.range.len();
            if end <= word.end && is_edge(start) && is_edge(end) {
                candidates.push(start..end);
            }
        }
        // One that a person has chosen has any length.
        if text
            .strip_prefix(prefix)
            .is_some_and(|rest| rest.ends_with(suffix))
        {
            candidates.push(word.start + prefix.len()..word.end - suffix.len());
        }
    }
    candidates.retain(|range| {
        let text = &old[range.clone()];
        !used.contains(&range.start)
            && !new.contains(text)
            && hole.fixed_inside.iter().all(|word| text.contains(word))
            && (text.contains(char::is_whitespace)
                == new[hole.range.clone()].contains(char::is_whitespace))
    });
    let likeness = |range: &Range<usize>| {
        let (left, right) = (&old[..range.start], &old[range.end..]);
        let on_the_left = left
            .chars()
            .rev()
            .zip(before.chars().rev())
            .take_while(|(a, b)| a == b);
        let on_the_right = right.chars().zip(after.chars()).take_while(|(a, b)| a == b);
        let has_its_prefix = left.ends_with(prefix);
        let has_its_length = range.len() == hole.range.len();
        let (left, right) = (on_the_left.count(), on_the_right.count());
        // A candidate needs the right length, or else the same name before it.
        let is_plausible =
            has_its_length && left + right > 0 || left >= before.len().min(4) || is_pem;
        is_plausible.then_some((has_its_prefix, has_its_length && !is_pem, left, right))
    };
    let best = candidates
        .into_iter()
        .rev()
        .filter(|it| likeness(it).is_some())
        .max_by_key(likeness)?;
    used.insert(best.start);
    Some(&old[best])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In the templates, `#` stands for a draw.
    fn restored(old: &str, template: &str) -> String {
        let (new, twin) = (
            template.replace('#', "Qw3rTy8u"),
            template.replace('#', "Qz9xCv1u"),
        );
        Draws::default().restore(&new, &twin, Some(old))
    }

    #[test]
    fn the_draw_stays_and_the_rest_follows_the_chart() {
        for (old, template, expected) in [
            ("chosen by hand!", "#", "chosen by hand!"),
            (
                "db://app:Ab12Cd34@east/x",
                "db://app:#@west/x",
                "db://app:Ab12Cd34@west/x",
            ),
            (
                "db://app:mine@east",
                "db://app:#@east",
                "db://app:mine@east",
            ),
            ("key=Ab12Cd34&debug=1", "key=#", "key=Ab12Cd34"),
            ("eu-job-Ab12Cd34", "job-#", "job-Ab12Cd34"),
            (
                "level: high\nkey: Ab12Cd34\n",
                "new: 1\nlevel: low\nkey: #\n",
                "new: 1\nlevel: low\nkey: Ab12Cd34\n",
            ),
            (
                "a: Ab12Cd34\na: Ef56Gh78\n",
                "a: #\na: #\n",
                "a: Ab12Cd34\na: Ef56Gh78\n",
            ),
            ("é: Ab12Cd34 ü", "ö: # ü", "ö: Ab12Cd34 ü"),
            (
                "-----BEGIN A-----\nMI/old\nx\n-----END A-----\n",
                "-----BEGIN A-----\nMI/new\n#\n-----END A-----\n",
                "-----BEGIN A-----\nMI/old\nx\n-----END A-----\n",
            ),
        ] {
            assert_eq!(restored(old, template), expected);
        }
    }

    #[test]
    fn base64_is_looked_into() {
        let [new, twin, old] =
            ["u:Qw3rTy8u@west", "u:Lz9xCv1b@west", "u:Ab12Cd34@east"].map(|it| STANDARD.encode(it));
        let restored = Draws::default().restore(&new, &twin, Some(&old));
        assert_eq!(restored, STANDARD.encode("u:Ab12Cd34@west"));
    }
}
