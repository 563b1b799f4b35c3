//! Files on Linux and macOS.

use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use krm_core::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

/// The path as users and other programs write it. On this system every path is in that form.
pub fn ordinary_path(path: &Path) -> &Path {
    path
}

/// Ctrl-C, `kill`, a terminal that closes, and a file over `ulimit -f`.
pub(crate) const ENDING_SIGNALS: &[i32] = &[SIGINT, SIGTERM, SIGHUP, SIGXFSZ];

/// `None` for a folder that this user may pass through but not read.
pub(crate) fn open_for_locking(folder: &Path) -> Result<Option<File>> {
    Ok(File::open(folder).ok())
}

/// Creates an empty file with the mode of `model`, and with its owner and group as far as the system
/// allows. Only its owner can read a private file. No text is in the file before all that holds.
pub(crate) fn create(path: &Path, model: Option<&Metadata>, is_private: bool) -> io::Result<File> {
    let first_mode = if is_private || model.is_some() {
        0o600
    } else {
        0o666
    };
    let file = File::options()
        .write(true)
        .create_new(true)
        .mode(first_mode)
        .open(path)?;
    if let Some(model) = model {
        // Only root may give a file away, but any member of a group can keep the group.
        if fchown(&file, Some(model.uid()), Some(model.gid())).is_err() {
            let _ = fchown(&file, None, Some(model.gid()));
        }
        let allowed = if is_private { 0o700 } else { 0o7777 };
        file.set_permissions(Permissions::from_mode(model.mode() & allowed))?;
    }
    Ok(file)
}

pub(crate) fn is_executable(metadata: &Metadata) -> bool {
    metadata.mode() & 0o100 != 0
}

/// Whoever can read an executable file can run it.
pub(crate) fn set_executable(file: &File, is_executable: bool) -> io::Result<()> {
    let metadata = file.metadata()?;
    if self::is_executable(&metadata) == is_executable {
        return Ok(());
    }
    let mode = metadata.mode() & 0o7666;
    let runners = if is_executable {
        (mode & 0o444) >> 2
    } else {
        0
    };
    file.set_permissions(Permissions::from_mode(mode | runners))
}
