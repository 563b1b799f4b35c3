//! Reading files and stdin, with one limit of size and one wording of what is wrong.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use krm_yaml::limits::MAX_INPUT_BYTES;

use crate::{Error, Result};

/// As [`std::fs::read`], but a file that is too large to parse is refused unread.
pub fn read_file(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    read_within(&file, file.metadata()?.len(), MAX_INPUT_BYTES)
}

/// All of stdin. An endless one is an error.
pub fn read_stdin() -> Result<Vec<u8>> {
    read_within(io::stdin(), 0, MAX_INPUT_BYTES)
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
    Err(io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("it is larger than {} GiB", most >> 30),
    ))
}

/// The text of a file that is not YAML, without its byte order mark. An error names the encoding, or the line.
pub fn text(bytes: &[u8]) -> Result<&str> {
    if matches!(
        bytes,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, ..] | [_, 0, ..]
    ) {
        return Err(Error::new(
            "the text is UTF-16, as a redirect in Windows PowerShell writes it; save it as UTF-8",
        ));
    }
    let text = str::from_utf8(bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()]
            .split(|&byte| byte == b'\n')
            .count();
        Error::new(format!(
            "the text is not valid UTF-8 on line {line}; save it as UTF-8"
        ))
    })?;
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
