//! Where a package comes from, as a user writes it and as a Kptfile has it.

use krm_core::{Error, Result};

/// A folder of a git repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Source {
    /// Without `.git`.
    pub(crate) repository: String,
    /// From the top of the repository, without slashes at its ends.
    pub(crate) directory: String,
    /// `None` is the default branch.
    pub(crate) reference: Option<String>,
}

const FORM: &str =
    "write it as REPOSITORY.git/FOLDER@REF, where the folder and the ref are optional";

impl Source {
    /// Refuses what git could take for an option, and a folder that leaves the repository.
    pub(crate) fn new(repository: &str, directory: &str, reference: Option<&str>) -> Result<Self> {
        for (what, text) in [("repository", Some(repository)), ("ref", reference)] {
            if text.is_some_and(|text| {
                text.is_empty() || text.starts_with('-') || text.contains(char::is_control)
            }) {
                return Err(Error::new(format!(
                    "the upstream's {what} is empty, starts with `-` or has a control character; correct it"
                )));
            }
        }
        let parts = Vec::from_iter(
            directory
                .split('/')
                .filter(|part| !matches!(*part, "" | ".")),
        );
        if parts.contains(&"..") || directory.contains(char::is_control) {
            return Err(Error::new(
                "the upstream's directory has `..` or a control character; give its path from the top of the repository",
            ));
        }
        Ok(Self {
            repository: repository.to_owned(),
            directory: parts.join("/"),
            reference: reference.map(str::to_owned),
        })
    }

    /// Reads `REPOSITORY.git/FOLDER@REF`, or the address of a folder on GitHub.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        if without_password(text) != text {
            return Err(Error::new(
                "the address has a password, which would end up in the Kptfile; give it to a credential helper of git",
            ));
        }
        let ends = |(at, _): &(usize, &str)| {
            text[at + ".git".len()..]
                .chars()
                .next()
                .is_none_or(|next| matches!(next, '/' | '@'))
        };
        let (repository, rest) = match (
            text.match_indices(".git").find(ends),
            text.strip_prefix("https://github.com/"),
        ) {
            (Some((at, _)), _) => (&text[..at], &text[at + ".git".len()..]),
            (None, Some(path)) => {
                let owner = path.find('/').map_or(path.len(), |slash| slash + 1);
                let end = path[owner..]
                    .find(['/', '@'])
                    .map_or(path.len(), |at| owner + at);
                let (repository, rest) = text.split_at(text.len() - path.len() + end);
                if let Some(tree) = rest.strip_prefix("/tree/") {
                    let (reference, directory) = tree.split_once('/').unwrap_or((tree, ""));
                    return Self::new(repository, directory, Some(reference));
                }
                (repository, rest)
            }
            (None, None) => {
                return Err(Error::new(format!(
                    "`{text}` does not say where the repository ends; {FORM}"
                )));
            }
        };
        if !repository.contains(':') && !std::path::Path::new(repository).is_absolute() {
            return Err(Error::new(format!(
                "`{repository}` is neither a URL nor an absolute path, so a later update could not find it"
            )));
        }
        let (directory, reference) = rest
            .split_once('@')
            .map_or((rest, None), |(directory, reference)| {
                (directory, Some(reference))
            });
        Self::new(repository, directory, reference)
    }

    /// The name that a copy gets by default.
    pub(crate) fn name(&self) -> &str {
        let path = if self.directory.is_empty() {
            &self.repository
        } else {
            &self.directory
        };
        path.trim_end_matches('/')
            .rsplit(['/', ':'])
            .next()
            .unwrap_or_default()
    }
}

/// A text with `***` for the password of each URL in it.
pub(crate) fn without_password(text: &str) -> String {
    let mut pieces = text.split("://");
    let mut hidden = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let authority = piece.split(['/', ' ', '\n']).next().unwrap_or_default();
        let login = authority
            .rfind('@')
            .and_then(|at| Some((authority[..at].find(':')?, at)));
        hidden += &login.map_or(format!("://{piece}"), |(colon, at)| {
            format!("://{}:***{}", &piece[..colon], &piece[at..])
        });
    }
    hidden
}

#[test]
fn it_reads_kpts_forms() {
    for (text, repository, directory, reference) in [
        (
            "https://example.org/r.git/a/b@v1",
            "https://example.org/r",
            "a/b",
            Some("v1"),
        ),
        (
            "git@example.org:r.git@a/v1",
            "git@example.org:r",
            "",
            Some("a/v1"),
        ),
        (
            "https://my.github.example/r.git/a/",
            "https://my.github.example/r",
            "a",
            None,
        ),
        (
            "https://github.com/o/r/a@v1",
            "https://github.com/o/r",
            "a",
            Some("v1"),
        ),
        (
            "https://github.com/o/r/tree/main/a/b",
            "https://github.com/o/r",
            "a/b",
            Some("main"),
        ),
    ] {
        assert_eq!(
            Source::parse(text).unwrap(),
            Source::new(repository, directory, reference).unwrap()
        );
    }
    for text in [
        "https://example.org/r/a",
        "r.git/a",
        "/r.git/../a",
        "/r.git@-x",
        "-u:x.git",
        "/r.git@a\nb",
        "https://me:otter@example.org/r.git",
    ] {
        assert!(
            !Source::parse(text)
                .unwrap_err()
                .to_string()
                .contains("otter")
        );
    }
    assert_eq!(
        without_password("at https://me:otter@example.org/r@v1"),
        "at https://me:***@example.org/r@v1"
    );
}
