//! Reading files and stdin, with one limit of size and one wording of what is wrong.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use krm_core::yaml::limits::MAX_INPUT_BYTES;

use krm_core::{Error, Result};

/// The environment variable that sets [`limit`], in MiB.
pub const LIMIT_VARIABLE: &str = "KRM_MAX_INPUT_MIB";

pub(crate) const MARK: &str = "\u{feff}";
/// A run on this much input fits in 2 GiB of memory.
const DEFAULT_LIMIT: usize = 64 << 20;

/// The most bytes that one run reads: 64 MiB, or what [`LIMIT_VARIABLE`] says, up to 2 GiB.
pub fn limit() -> io::Result<usize> {
    static LIMIT: LazyLock<Option<usize>> = LazyLock::new(|| {
        let Some(text) = std::env::var_os(LIMIT_VARIABLE).filter(|text| !text.is_empty()) else {
            return Some(DEFAULT_LIMIT);
        };
        let mebibytes: usize = text.to_str()?.trim().parse().ok()?;
        (mebibytes > 0).then(|| mebibytes.saturating_mul(1 << 20).min(MAX_INPUT_BYTES))
    });
    LIMIT.ok_or_else(|| {
        let message = format!("{LIMIT_VARIABLE} must be a whole number of MiB, such as 256");
        io::Error::new(io::ErrorKind::InvalidInput, message)
    })
}

/// Fails if `size` bytes are more than the [`limit`]. Hosts check the sum of their files with it.
pub fn check_size(size: u64) -> io::Result<()> {
    let most = limit()?;
    if size > most as u64 {
        return Err(too_large(most));
    }
    Ok(())
}

fn too_large(most: usize) -> io::Error {
    let message = format!(
        "it is larger than the limit of {} MiB; {LIMIT_VARIABLE} sets the limit, up to {}",
        most >> 20,
        MAX_INPUT_BYTES >> 20
    );
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

/// As [`std::fs::read`], but a file over the [`limit`] is refused unread. So is a named pipe, which
/// could keep a run waiting for ever.
pub fn read_file(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let metadata = path.as_ref().metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    read_within(File::open(path)?, metadata.len(), limit()?)
}

/// What a user has named on the command line: a file, a pipe such as `<(…)`, or `-` for stdin.
pub fn read_argument(path: &Path) -> Result<Vec<u8>> {
    if path == "-" {
        return read_stdin();
    }
    let read = |file: File| read_within(&file, file.metadata()?.len(), limit()?);
    File::open(path)
        .and_then(read)
        .map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::new(format!("file not found: {}", path.display())),
            _ if path.is_dir() => {
                Error::new(format!("{} is a directory; name a file", path.display()))
            }
            _ => cannot_read(path.display(), error),
        })
}

pub(crate) fn cannot_read(name: impl Display, error: impl Into<Error>) -> Error {
    error.into().context(format_args!("cannot read {name}"))
}

/// All of stdin. More than the [`limit`] is an error.
pub fn read_stdin() -> Result<Vec<u8>> {
    limit()
        .and_then(|most| read_within(io::stdin(), 0, most))
        .map_err(|error| cannot_read("stdin", error))
}

/// As [`read_stdin`], for resources. A command that fails prints nothing, and a pipe hides its exit code.
pub fn read_piped_resources() -> Result<Vec<u8>> {
    let bytes = read_stdin()?;
    if bytes.trim_ascii().is_empty() {
        return Err(Error::new(
            "stdin is empty; did the command before this one fail? To start from no resources, \
             give `{kind: ResourceList, items: []}`",
        ));
    }
    Ok(bytes)
}

fn read_within(source: impl Read, known_size: u64, most: usize) -> io::Result<Vec<u8>> {
    let (mut bytes, mut source) = (Vec::new(), source.take(most as u64));
    if known_size <= most as u64 {
        bytes.try_reserve_exact(known_size as usize)?;
        source.read_to_end(&mut bytes)?;
        if bytes.len() < most || source.into_inner().read(&mut [0])? == 0 {
            return Ok(bytes);
        }
    }
    Err(too_large(most))
}

/// UTF-16 with a byte order mark, as PowerShell writes it, in UTF-8. Other bytes, and broken
/// UTF-16, are left for the parser to judge.
fn from_utf16(bytes: &[u8]) -> Option<String> {
    let (text, encoding, has_errors) = encoding_rs::UTF_8.decode(bytes);
    (encoding != encoding_rs::UTF_8 && !has_errors).then(|| text.into_owned())
}

/// The text of a file that is not YAML, without its byte order mark. An error names the line.
pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if let Some(text) = from_utf16(bytes) {
        return Ok(text.into());
    }
    let text = krm_core::yaml::utf8(None, bytes).map_err(|error| Error::new(error.message()))?;
    Ok(text.trim_start_matches(MARK).into())
}

/// The bytes of a YAML file as the parser takes them, if they must differ for that.
pub(crate) fn respelled(bytes: &[u8]) -> Option<Vec<u8>> {
    let decoded = from_utf16(bytes).map(String::into_bytes);
    without_inner_marks(decoded.as_deref().unwrap_or(bytes)).or(decoded)
}

/// The bytes of a YAML file as the parser takes them.
pub fn yaml(bytes: Vec<u8>) -> Vec<u8> {
    respelled(&bytes).unwrap_or(bytes)
}

/// Files that were joined have their byte order marks beside a `---`. YAML would take one that
/// follows `---` for the start of a key.
fn without_inner_marks(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut starts = memchr::memchr_iter(MARK.as_bytes()[0], bytes);
    starts.find(|&at| bytes[..at].ends_with(b"\n") && bytes[at..].starts_with(MARK.as_bytes()))?;
    let (mut cleaned, mut follows_a_separator) = (Vec::new(), false);
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let rest = line.strip_prefix(MARK.as_bytes()).unwrap_or(line);
        let is_separator = rest.starts_with(b"---");
        let is_inner = follows_a_separator || is_separator && !cleaned.is_empty();
        cleaned.extend_from_slice(if is_inner { rest } else { line });
        follows_a_separator = is_separator || follows_a_separator && rest.trim_ascii().is_empty();
    }
    Some(cleaned)
}

#[test]
fn reading_stops_at_the_limit() {
    assert_eq!(read_within(&b"abcd"[..], 0, 4).unwrap(), b"abcd");
    assert_eq!(
        read_within(io::repeat(b'a'), 0, 4).unwrap_err().kind(),
        io::ErrorKind::FileTooLarge
    );
}
