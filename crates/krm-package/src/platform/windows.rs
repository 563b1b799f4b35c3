//! Files on Windows.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;

use krm_core::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::file_names::stable_hash;

/// The path as users and other programs write it: without the `\\?\` that `canonicalize` puts in
/// front, if it names the same file without.
pub fn ordinary_path(path: &Path) -> &Path {
    dunce::simplified(path)
}

pub(crate) const ENDING_SIGNALS: &[i32] = &[SIGINT, SIGTERM];

/// An empty file that stands for the folder. It is never removed, since a run may wait for it.
pub(crate) fn open_for_locking(folder: &Path) -> Result<Option<File>> {
    let locks = std::env::temp_dir().join("krm-locks");
    let name = format!(
        "{:016x}",
        stable_hash(&folder.to_string_lossy().to_lowercase())
    );
    let mut options = File::options();
    options.write(true).create(true).truncate(false);
    let opened = fs::create_dir_all(&locks).and_then(|()| options.open(locks.join(name)));
    opened.map(Some).map_err(|error| {
        Error::from(error)
            .context(format_args!("cannot make a lock in {}", locks.display()))
            .note("set TMP to a folder that you can write")
    })
}

/// Creates an empty file. It gets the access list that its folder hands down, since std cannot set one.
pub(crate) fn create(
    path: &Path,
    _model: Option<&Metadata>,
    _is_private: bool,
) -> io::Result<File> {
    File::create_new(path)
}

pub(crate) fn is_executable(_metadata: &Metadata) -> bool {
    false
}

pub(crate) fn set_executable(_file: &File, _is_executable: bool) -> io::Result<()> {
    Ok(())
}
