//! The way from a node to one of its fields.

use std::fmt;

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// A key of a mapping.
    Key(String),
    /// An element of a sequence, from 0.
    Index(usize),
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<String> for Step {
    fn from(key: String) -> Self {
        Self::Key(key)
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// Keys and indexes that lead to a field.
///
/// A string converts to it: keys are joined by dots, `[0]` is an index, and `["a.b"]` is a key that may hold dots.
/// Every string is a path, since any other bracket is part of a key. For keys that users supply, convert from an
/// array or use [`Path::with`]: those are taken literally.
///
/// ```
/// use krm_yaml::Path;
///
/// let path = Path::from(["spec", "ports"]).with(0).with("app.io/name");
/// assert_eq!(path.to_string(), r#"spec.ports[0]["app.io/name"]"#);
/// assert_eq!(Path::from(path.to_string().as_str()), path);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(Vec<Step>);

impl Path {
    /// The path to the node itself.
    pub fn new() -> Self {
        Self::default()
    }

    /// Its steps, from the top.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// Whether it has no steps.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a key or an index.
    pub fn push(&mut self, step: impl Into<Step>) {
        self.0.push(step.into());
    }

    /// Takes the last step off.
    pub fn pop(&mut self) -> Option<Step> {
        self.0.pop()
    }

    /// This path and one more key or index.
    #[must_use]
    pub fn with(mut self, step: impl Into<Step>) -> Self {
        self.push(step);
        self
    }

    /// This path, then another.
    #[must_use]
    pub fn join(mut self, rest: impl Into<Path>) -> Self {
        self.0.extend(rest.into().0);
        self
    }
}

/// A `[0]` or `["key"]` at the start of `text`, and what follows it.
fn bracketed(text: &str) -> Option<(Step, &str)> {
    if let Some(quoted) = text.strip_prefix("[\"") {
        let mut key = String::new();
        let mut chars = quoted.chars();
        loop {
            match chars.next()? {
                '"' => return Some((Step::Key(key), chars.as_str().strip_prefix(']')?)),
                '\\' => key.push(chars.next()?),
                c => key.push(c),
            }
        }
    }
    let (digits, rest) = text.strip_prefix('[')?.split_once(']')?;
    Some((Step::Index(digits.parse().ok()?), rest))
}

impl From<&str> for Path {
    fn from(mut text: &str) -> Self {
        let mut path = Self::new();
        while !text.is_empty() {
            let (step, rest) = bracketed(text).unwrap_or_else(|| {
                let mut ends = text.match_indices(['.', '[']);
                let end =
                    ends.find(|&(at, found)| found == "." || bracketed(&text[at..]).is_some());
                let (key, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
                (key.into(), rest)
            });
            path.push(step);
            text = rest.strip_prefix('.').unwrap_or(rest);
        }
        path
    }
}

impl<const N: usize> From<[&str; N]> for Path {
    fn from(keys: [&str; N]) -> Self {
        keys.into_iter().collect()
    }
}

impl From<&[Step]> for Path {
    fn from(steps: &[Step]) -> Self {
        Self(steps.to_vec())
    }
}

impl From<&Path> for Path {
    fn from(path: &Path) -> Self {
        path.clone()
    }
}

impl<S: Into<Step>> FromIterator<S> for Path {
    fn from_iter<I: IntoIterator<Item = S>>(steps: I) -> Self {
        Self(steps.into_iter().map(Into::into).collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) if key.is_empty() || key.contains(['.', '[']) => {
                    let escaped = key.replace('\\', "\\\\").replace('"', "\\\"");
                    write!(f, "[\"{escaped}\"]")?;
                }
                Step::Key(key) if position == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}
