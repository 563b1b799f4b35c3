//! Versions and constraints as Porch reads them, which is not as Cargo does: `1.2.3` is exact, and `1.2` a range.

use std::cmp::Ordering;

/// A tag that is a version. It may have a `v`, and fewer than three numbers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    numbers: [u64; 3],
    stage: Stage,
}

/// A pre-release comes before its release, and its numeric parts before its words.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Pre(Vec<Result<u64, String>>),
    Release,
}

impl Version {
    /// `None` if the text is no version.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_partial(text, false).map(|(version, _)| version)
    }

    /// The version, and how many of its numbers are given.
    fn parse_partial(text: &str, allows_wildcards: bool) -> Option<(Self, usize)> {
        let is_identifier = |part: &str| {
            !part.is_empty()
                && part
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        };
        let text = text.strip_prefix('v').unwrap_or(text);
        let text = match text.split_once('+') {
            Some((text, build)) => build.split('.').all(is_identifier).then_some(text)?,
            None => text,
        };
        let (core, pre) = text
            .split_once('-')
            .map_or((text, None), |(core, pre)| (core, Some(pre)));
        let (mut numbers, mut given) = ([0; 3], 0);
        for (position, part) in core.split('.').enumerate() {
            let slot = numbers.get_mut(position)?;
            if !(allows_wildcards && matches!(part, "x" | "X" | "*")) {
                let number = part.parse().ok()?;
                if given == position {
                    (*slot, given) = (number, given + 1);
                }
            }
        }
        let identifier =
            |part: &str| is_identifier(part).then(|| part.parse().map_err(|_| part.to_owned()));
        let stage = match pre {
            Some(pre) => Stage::Pre(pre.split('.').map(identifier).collect::<Option<_>>()?),
            None => Stage::Release,
        };
        Some((Self { numbers, stage }, given))
    }
}

#[derive(Clone, Debug)]
struct Comparison {
    operator: &'static str,
    version: Version,
    given: usize,
}

/// A set of versions, such as `~0.4`, `>=1.2 <2`, `1.2 - 1.4.5` or `^1 || ^2`.
#[derive(Clone, Debug)]
pub struct Constraint(Vec<Vec<Comparison>>);

impl Constraint {
    /// `None` if the text is no constraint.
    pub fn parse(text: &str) -> Option<Self> {
        text.split("||")
            .map(all_of)
            .collect::<Option<_>>()
            .map(Self)
    }

    /// Whether it admits a version. A pre-release needs a constraint that names one.
    pub fn matches(&self, version: &Version) -> bool {
        self.0.iter().any(|all| {
            let admits_stage = version.stage == Stage::Release
                || all.iter().any(|each| each.version.stage != Stage::Release);
            admits_stage && all.iter().all(|each| each.holds(version))
        })
    }

    /// The highest of the tags that it admits. Of `v0.4` and `v0.4.0`, that is the longer.
    pub fn best<'a>(&self, tags: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        let versions = tags
            .into_iter()
            .filter_map(|tag| Some((Version::parse(tag)?, tag)));
        versions
            .filter(|(version, _)| self.matches(version))
            .max()
            .map(|(_, tag)| tag)
    }
}

fn all_of(mut text: &str) -> Option<Vec<Comparison>> {
    const OPERATORS: [&str; 11] = [">=", "=>", "<=", "=<", "!=", "~>", ">", "<", "=", "~", "^"];
    let is_gap = |c: char| c == ',' || c.is_whitespace();
    let mut all: Vec<Comparison> = Vec::new();
    while let Some(rest) = Some(text.trim_start_matches(is_gap)).filter(|rest| !rest.is_empty()) {
        let written = OPERATORS
            .into_iter()
            .chain(["- "])
            .find(|operator| rest.starts_with(operator))
            .unwrap_or("");
        let rest = rest[written.len()..].trim_start();
        let (word, after) = rest.split_at(rest.find(is_gap).unwrap_or(rest.len()));
        let (version, given) = Version::parse_partial(word, true)?;
        if written == "- " {
            all.last_mut()
                .filter(|lower| lower.operator.is_empty())?
                .operator = ">=";
        }
        all.push(Comparison {
            operator: if written == "- " { "<=" } else { written },
            version,
            given,
        });
        text = after;
    }
    Some(all).filter(|all| !all.is_empty())
}

impl Comparison {
    fn holds(&self, other: &Version) -> bool {
        let by_first = |count: usize| other.numbers[..count].cmp(&self.version.numbers[..count]);
        // What is left out matches anything, so `>1.2` starts at 1.3.
        let order = if self.given == 3 {
            other.cmp(&self.version)
        } else {
            by_first(self.given)
        };
        let shares = |count: usize| {
            *other >= self.version && by_first(count.min(self.given)) == Ordering::Equal
        };
        match self.operator {
            ">" => order.is_gt(),
            "<" => *other < self.version,
            ">=" | "=>" => *other >= self.version,
            "<=" | "=<" => order.is_le(),
            "!=" => order.is_ne(),
            "~" | "~>" => shares(2),
            "^" => {
                let zeros = self.version.numbers.iter().take_while(|&&each| each == 0);
                shares(zeros.count() + 1)
            }
            _ => order.is_eq(),
        }
    }
}
