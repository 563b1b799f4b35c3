//! Reading folders of repositories with the `git` program, so that users' credentials work.
//!
//! Nothing is checked out, so no filter, hook or submodule of a repository runs.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::process::Command;
use std::time::{Duration, Instant};

use krm_core::{Code, Context, Error, Result};
use krm_engine::process::{self, Stopped};
use krm_package::snapshot::{Blob, Snapshot, folders_above};
use krm_package::{input, interrupt};
use tempfile::TempDir;

use crate::source::{Source, without_password};

/// Git sets these for its hooks, and they would lead to the hook's own repository.
const OF_ANOTHER_REPOSITORY: [&str; 11] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// The repositories of one run. Each is fetched once.
pub(crate) struct Repositories {
    time_limit: Duration,
    known: HashMap<String, Repository>,
}

pub(crate) struct Repository {
    address: String,
    /// Whether a user named it, and not a Kptfile that was fetched.
    is_trusted: bool,
    time_limit: Duration,
    folder: TempDir,
    /// The hash of each ref, by its full name.
    refs: HashMap<String, String>,
    default_branch: Option<String>,
}

/// What a ref stands for now.
pub(crate) struct Revision {
    /// The ref as it was asked for, or the default branch.
    pub(crate) asked: String,
    /// The ref that was found, such as `app/v1` for `v1`.
    pub(crate) found: String,
    pub(crate) commit: String,
}

/// The files of a folder at one commit.
#[derive(Default)]
pub(crate) struct Fetched {
    pub(crate) files: Snapshot,
    /// The links and submodules, which are left out.
    pub(crate) skipped: Vec<String>,
}

impl Repositories {
    pub(crate) fn new(time_limit: Duration) -> Self {
        Self {
            time_limit,
            known: HashMap::new(),
        }
    }

    pub(crate) fn get(&mut self, address: &str, is_trusted: bool) -> Result<&Repository> {
        if !self.known.contains_key(address) {
            let repository = Repository::fetch(address, is_trusted, self.time_limit)?;
            self.known.insert(address.to_owned(), repository);
        }
        Ok(&self.known[address])
    }
}

impl Repository {
    fn fetch(address: &str, is_trusted: bool, time_limit: Duration) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("krm-git-").tempdir()?;
        let mut repository = Self {
            address: address.to_owned(),
            is_trusted,
            time_limit,
            folder,
            refs: HashMap::new(),
            default_branch: None,
        };
        let listed = repository.git(
            &[
                "ls-remote",
                "--symref",
                "--end-of-options",
                address,
                "HEAD",
                "refs/heads/*",
                "refs/tags/*",
            ],
            "",
        )?;
        for (value, name) in String::from_utf8_lossy(&listed)
            .lines()
            .filter_map(|line| line.split_once('\t'))
        {
            match value.strip_prefix("ref: refs/heads/") {
                Some(branch) if name == "HEAD" => {
                    repository.default_branch = Some(branch.to_owned())
                }
                _ if is_hash(value) => {
                    _ = repository.refs.insert(name.to_owned(), value.to_owned())
                }
                _ => {}
            }
        }
        let has_long_hashes = repository.refs.values().any(|hash| hash.len() == 64);
        let format = if has_long_hashes {
            "--object-format=sha256"
        } else {
            "--object-format=sha1"
        };
        repository.git(&["init", "--quiet", "--bare", "--template=", format], "")?;
        repository.fetch_refs(&["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"])?;
        Ok(repository)
    }

    fn fetch_refs(&self, wanted: &[&str]) -> Result<()> {
        let fetch = [
            "-c",
            "maintenance.auto=false",
            "-c",
            "gc.auto=0",
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-recurse-submodules",
            "--end-of-options",
            &self.address,
        ];
        self.git(&[&fetch, wanted].concat(), "").map(drop)
    }

    /// As in kpt, the tags of the package's folder come before the repository's own refs.
    pub(crate) fn resolve(&self, source: &Source) -> Result<Revision> {
        let asked = source.reference.clone().or(self.default_branch.clone());
        let asked = asked.ok_or_else(|| self.error("it has no default branch; give a ref"))?;
        let own = format!("{}/", source.directory);
        let of_folders = folders_above(&own)
            .filter(|it| !it.is_empty())
            .map(|folder| ("refs/tags/", format!("{folder}/{asked}")));
        let mut candidates =
            of_folders.chain(["refs/heads/", "refs/tags/", ""].map(|kind| (kind, asked.clone())));
        let (found, hash) = match candidates
            .find_map(|(kind, name)| Some((self.refs.get(&format!("{kind}{name}"))?, name)))
        {
            Some((hash, name)) => (name, hash),
            None if is_hash(&asked) => (asked.clone(), &asked),
            None => {
                return Err(self.error(&format!(
                    "it has no branch, tag or commit `{asked}`; check the ref"
                )));
            }
        };
        Ok(Revision {
            commit: self.commit_of(hash)?,
            found,
            asked,
        })
    }

    /// The full hash of a commit. kpt may have written a short one, or that of a tag.
    pub(crate) fn commit_of(&self, hash: &str) -> Result<String> {
        if !is_hash(hash) {
            return Err(Error::new(
                "`upstreamLock.git.commit` must be a hexadecimal hash; restore it from your history",
            ));
        }
        let look_up = || {
            self.git(
                &[
                    "rev-parse",
                    "--verify",
                    "--end-of-options",
                    &format!("{hash}^{{commit}}"),
                ],
                "",
            )
        };
        // A server may still have a commit that no ref leads to any more.
        let found = look_up().or_else(|_| self.fetch_refs(&[hash]).and_then(|()| look_up()));
        let found = found.map_err(|_| {
            self.error(&format!(
                "it has no commit {hash}; check the ref, or whether its history was rewritten"
            ))
        })?;
        Ok(String::from_utf8_lossy(&found).trim().to_owned())
    }

    /// `None` if the commit has no such folder.
    pub(crate) fn read(&self, commit: &str, directory: &str) -> Result<Option<Fetched>> {
        let tree = format!("{commit}:{directory}");
        if self.git(
            &["cat-file", "--batch-check=%(objecttype)"],
            &format!("{tree}\n"),
        )? != b"tree\n"
        {
            return Ok(None);
        }
        let listed = self.git(&["ls-tree", "-r", "-z", "--end-of-options", &tree], "")?;
        let listed = std::str::from_utf8(&listed)
            .map_err(|_| self.error("the name of a file in it is not UTF-8"))?;
        let (mut fetched, mut wanted, mut request) =
            (Fetched::default(), Vec::new(), String::new());
        for (details, path) in listed
            .split('\0')
            .filter_map(|entry| entry.split_once('\t'))
        {
            if !stays_inside(path) {
                return Err(self.error(&format!(
                    "it has the path {path:?}, which could leave the package"
                )));
            }
            match details.split(' ').collect::<Vec<_>>()[..] {
                [mode, "blob", hash] if mode != "120000" => {
                    request.extend([hash, "\n"]);
                    wanted.push((path, mode == "100755"));
                }
                _ => fetched.skipped.push(path.to_owned()),
            }
        }
        let answer = self.git(&["cat-file", "--batch=%(objectsize)"], &request)?;
        let mut rest = answer.as_slice();
        for (path, is_executable) in wanted {
            let bytes = next_blob(&mut rest)
                .ok_or_else(|| self.error(&format!("git could not read {path}")))?;
            fetched.files.insert(
                path.to_owned(),
                Blob {
                    bytes: bytes.into(),
                    is_executable,
                },
            );
        }
        Ok(Some(fetched))
    }

    pub(crate) fn error(&self, reason: &str) -> Error {
        Error::new(without_password(&format!(
            "cannot fetch from {}: {reason}",
            self.address
        )))
        .with_code(Code::CannotFetch)
    }

    fn git(&self, arguments: &[&str], stdin: &str) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        for name in OF_ANOTHER_REPOSITORY {
            command.env_remove(name);
        }
        command
            .arg("--git-dir")
            .arg(self.folder.path())
            .args(arguments);
        if !self.is_trusted {
            command.env("GIT_PROTOCOL_FROM_USER", "0");
        }
        if !std::io::stdin().is_terminal() {
            command.env("GIT_TERMINAL_PROMPT", "0");
            if std::env::var_os("SSH_ASKPASS").is_none() {
                command.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
            }
            // So that the programs which git starts end with it.
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let deadline = Instant::now() + self.time_limit;
        let context = Context::new()
            .with_deadline(deadline)
            .with_cancellation(interrupt::flag());
        match process::run(&mut command, stdin.into(), input::limit()?, &context) {
            Ok(finished) if finished.status.success() => Ok(finished.stdout),
            Ok(finished) => Err(self.error(&format!(
                "git said: {}",
                String::from_utf8_lossy(&finished.stderr).trim()
            ))),
            Err(Stopped::TooMuchOutput(most)) => Err(self.error(&format!(
                "the package is larger than {} MiB; {} sets the limit",
                most >> 20,
                input::LIMIT_VARIABLE
            ))),
            Err(_) if Instant::now() >= deadline => Err(self.error(&format!(
                "git did not finish in {} s; check the server, or raise --timeout",
                self.time_limit.as_secs()
            ))),
            Err(stopped) => Err(self.error(&format!(
                "{}; krm needs git 2.30 or later on the PATH",
                Error::from(stopped)
            ))),
        }
    }
}

fn is_hash(text: &str) -> bool {
    text.len() >= 4 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn stays_inside(path: &str) -> bool {
    let is_plain = |part: &str| {
        !matches!(part, "" | "." | "..")
            && !part
                .trim_end_matches(['.', ' '])
                .eq_ignore_ascii_case(".git")
    };
    !path.contains('\\')
        && path.split('/').all(is_plain)
        && krm_package::paths::clean(path).is_some()
}

/// Takes a line with a size, that many bytes and a line break off the start.
fn next_blob<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (line, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
    let (bytes, after) =
        after.split_at_checked(std::str::from_utf8(line).ok()?.trim().parse().ok()?)?;
    *rest = after.get(1..)?;
    Some(bytes)
}

#[test]
fn a_fetched_path_stays_inside() {
    assert!(stays_inside("a/.gitignore"));
    for path in [
        "/a",
        "../a",
        "a/../b",
        "a\\b",
        ".git/config",
        "a/.GiT/hooks/b",
        ".git./a",
    ] {
        assert!(!stays_inside(path), "{path}");
    }
}
