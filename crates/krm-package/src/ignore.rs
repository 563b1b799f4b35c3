//! The patterns of a .krmignore or a .gitignore.
//!
//! The `ignore` crate would add a megabyte to every function, and has only git's reading.

use std::path::Path;

use glob::Pattern;
use krm_core::Result;

use crate::input;

/// Whose reading of the patterns counts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Git,
    /// As git, but it also hides all that kpt hides: only a leading slash ties a pattern to the top
    /// folder, spaces before a pattern do not count, and `**` brings back only one level.
    Kpt,
}

/// The rules of one file, for the paths below its folder.
#[derive(Clone, Default)]
pub(crate) struct Rules(Vec<Rule>);

#[derive(Clone)]
struct Rule {
    levels: Vec<Level>,
    brings_back: bool,
    is_for_folders: bool,
}

/// What stands between two slashes of a pattern.
#[derive(Clone)]
enum Level {
    AnyDepth,
    Name(Pattern),
}

impl Rules {
    pub(crate) fn of_krmignore(folder: &Path) -> Result<Self> {
        let file = folder.join(".krmignore");
        // Without its rules, a run would edit the files that they protect.
        if file.symlink_metadata().is_err() {
            return Ok(Self::default());
        }
        let bytes =
            input::read_file(&file).map_err(|error| input::cannot_read(file.display(), error))?;
        let text = input::text(&bytes).map_err(|error| error.context(file.display()))?;
        Ok(Self::of_krmignore_text(&text))
    }

    pub(crate) fn of_krmignore_text(text: &str) -> Self {
        Self::parse(text.trim_start_matches(input::MARK), Dialect::Kpt)
    }

    /// As git does, this passes over a file that cannot be read.
    pub(crate) fn of_gitignore(folder: &Path) -> Self {
        let bytes = input::read_file(folder.join(".gitignore")).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        Self::parse(text.trim_start_matches(input::MARK), Dialect::Git)
    }

    fn parse(text: &str, dialect: Dialect) -> Self {
        let lines = text.split(['\r', '\n']);
        let rules = lines.filter_map(|line| Rule::parse(line, dialect));
        Self(rules.collect())
    }

    /// Whether the last rule that matches a path hides it. `None` if no rule matches.
    pub(crate) fn hides(&self, path: &str, is_folder: bool) -> Option<bool> {
        let names: Vec<&str> = path.split('/').collect();
        let applies = |rule: &&Rule| (is_folder || !rule.is_for_folders) && rule.matches(&names);
        self.0.iter().rfind(applies).map(|rule| !rule.brings_back)
    }
}

impl Rule {
    fn parse(line: &str, dialect: Dialect) -> Option<Self> {
        let is_kpts = dialect == Dialect::Kpt;
        let line = if is_kpts { line.trim_start() } else { line };
        let line = if line.ends_with("\\ ") {
            line
        } else {
            line.trim_end()
        };
        let brings_back = line.starts_with('!');
        let path = line.strip_prefix('!').unwrap_or(line).trim_end_matches('/');
        if path.is_empty() || line.starts_with('#') {
            return None;
        }
        let is_anchored = path.starts_with('/') || !is_kpts && path.contains('/');
        let mut levels = Vec::from_iter((!is_anchored).then_some(Level::AnyDepth));
        for name in path.trim_start_matches('/').split('/') {
            levels.push(match name {
                "**" if !(is_kpts && brings_back) => Level::AnyDepth,
                _ => Level::Name(pattern_of(name)?),
            });
        }
        // `a/**` matches what is in the folder, and not the folder itself.
        if matches!(levels.last(), Some(Level::AnyDepth)) {
            levels.push(Level::Name(pattern_of("*")?));
        }
        Some(Self {
            levels,
            brings_back,
            is_for_folders: line.ends_with('/'),
        })
    }

    /// It keeps how many names the levels so far can stand for, so no pattern takes long.
    fn matches(&self, names: &[&str]) -> bool {
        let mut counts = vec![0];
        for level in &self.levels {
            counts = match (level, counts.first()) {
                (_, None) => return false,
                (Level::AnyDepth, Some(&least)) => (least..=names.len()).collect(),
                (Level::Name(pattern), _) => {
                    let fits = |count: &&usize| {
                        names.get(**count).is_some_and(|name| pattern.matches(name))
                    };
                    counts.iter().filter(fits).map(|count| count + 1).collect()
                }
            };
        }
        counts.contains(&names.len())
    }
}

/// One level in the spelling of `glob`, which has no backslash, no `[^a]` and no `a**`. A bracket
/// that is not closed is itself.
fn pattern_of(name: &str) -> Option<Pattern> {
    let (mut pattern, mut characters) = (String::new(), name.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => pattern += &Pattern::escape(&String::from_iter(characters.next())),
            '*' if pattern.ends_with('*') => {}
            '^' if pattern.ends_with('[') => pattern.push('!'),
            _ => pattern.push(character),
        }
    }
    Pattern::new(&pattern)
        .or_else(|_| Pattern::new(&Pattern::escape(name)))
        .ok()
}

#[test]
fn a_pattern_means_what_it_means_to_its_program() {
    // The patterns, a path, and whether kpt's and git's readings hide it.
    for (patterns, path, by_kpt, by_git) in [
        ("tests/*", "policy/tests/a.yaml", true, false),
        ("tests/*", "tests/a.yaml", true, true),
        ("/tests/*", "policy/tests/a.yaml", false, false),
        ("tests/**", "tests", false, false),
        ("a/**/b.yaml", "a/x/y/b.yaml", true, true),
        ("a/**/b.yaml", "a/b.yaml", true, true),
        ("  a.yaml", "a.yaml", true, false),
        ("a.yaml/", "a.yaml", false, false),
        ("**.yaml", "x/a.yaml", true, true),
        ("[^a].yaml", "b.yaml", true, true),
        ("{a,b}.yaml", "a.yaml", false, false),
        ("[a.yaml", "[a.yaml", true, true),
        ("\\#a.yaml", "#a.yaml", true, true),
        ("*.yaml\n!a.yaml", "x/a.yaml", false, false),
        ("*.yaml\n!x/**", "x/y/a.yaml", true, false),
    ] {
        let hides = |dialect| Rules::parse(patterns, dialect).hides(path, false) == Some(true);
        assert_eq!(
            (hides(Dialect::Kpt), hides(Dialect::Git)),
            (by_kpt, by_git),
            "{patterns} on {path}"
        );
    }
}
