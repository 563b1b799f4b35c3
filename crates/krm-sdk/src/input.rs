//! Reading files and stdin, with one limit of size and one wording of what is wrong.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use krm_yaml::limits::MAX_INPUT_BYTES;

use crate::{Error, Result};

/// The environment variable that sets [`limit`], in MiB.
pub const LIMIT_VARIABLE: &str = "KRM_MAX_INPUT_MIB";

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

/// As [`std::fs::read`], but a file over the [`limit`] is refused unread.
pub fn read_file(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    read_within(&file, file.metadata()?.len(), limit()?)
}

/// All of stdin. More than the [`limit`] is an error.
pub fn read_stdin() -> Result<Vec<u8>> {
    limit()
        .and_then(|most| read_within(io::stdin(), 0, most))
        .map_err(|error| Error::from(error).context("cannot read stdin"))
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

/// The text of a file that is not YAML, without its byte order mark. An error names the line.
pub fn text(bytes: &[u8]) -> Result<&str> {
    let text = krm_yaml::utf8(None, bytes).map_err(|error| Error::new(error.message()))?;
    Ok(text.trim_start_matches('\u{feff}'))
}

#[test]
fn reading_stops_at_the_limit() {
    assert_eq!(read_within(&b"abcd"[..], 0, 4).unwrap(), b"abcd");
    assert_eq!(
        read_within(io::repeat(b'a'), 0, 4).unwrap_err().kind(),
        io::ErrorKind::FileTooLarge
    );
}
