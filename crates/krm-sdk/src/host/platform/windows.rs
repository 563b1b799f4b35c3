//! Files on Windows.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::path::Path;

use crate::{Error, Result};

/// The path as users and other programs write it: without the `\\?\` that `canonicalize` puts in
/// front, if it names the same file without.
pub fn ordinary_path(path: &Path) -> &Path {
    dunce::simplified(path)
}

/// Fails if the file itself forbids replacing it, as a read-only file does.
pub fn check_replaceable(file: &Path) -> io::Result<()> {
    if file.metadata().is_ok_and(|it| it.permissions().readonly()) {
        let message = "it is read-only; clear that with `attrib -r`";
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
    }
    Ok(())
}

/// An empty file that stands for the folder. It is never removed, since a run may wait for it.
pub(super) fn open_for_locking(folder: &Path) -> Result<Option<File>> {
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

/// FNV-1a. Programs that different compilers have built must agree, so std's hasher will not do.
fn stable_hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// The file gets the access list that its folder hands down. std cannot copy that of the model.
pub(super) fn create_like(
    options: &mut OpenOptions,
    path: &Path,
    model: &Metadata,
) -> io::Result<File> {
    let file = options.open(path)?;
    file.set_permissions(model.permissions())?;
    Ok(file)
}
