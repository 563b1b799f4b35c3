//! Files on Linux and macOS.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;

use crate::Result;

/// The path as users and other programs write it. On this system every path is in that form.
pub fn ordinary_path(path: &Path) -> &Path {
    path
}

/// Fails if the file itself forbids replacing it. On this system only its folder can.
pub fn check_replaceable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// `None` for a folder that this user may pass through but not read.
pub(super) fn open_for_locking(folder: &Path) -> Result<Option<File>> {
    Ok(File::open(folder).ok())
}

pub(super) fn create_like(
    options: &mut OpenOptions,
    path: &Path,
    model: &Metadata,
) -> io::Result<File> {
    let file = options.mode(0o600).open(path)?;
    // Only root may give a file away, but any member of a group can keep the group.
    if fchown(&file, Some(model.uid()), Some(model.gid())).is_err() {
        let _ = fchown(&file, None, Some(model.gid()));
    }
    file.set_permissions(model.permissions())?;
    Ok(file)
}
