//! Paths as annotations have them, with slashes, and as messages show them.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::file_names::RESOURCE_EXTENSIONS;
use crate::{KPTFILE, ordinary_path};

/// Whether it names a Kptfile, or a file of YAML or JSON.
pub fn has_resource_name(path: &str) -> bool {
    path.rsplit('/').next() == Some(KPTFILE) || has_resource_extension(path)
}

/// Whether it ends as a file of YAML or JSON does.
pub fn has_resource_extension(path: &str) -> bool {
    RESOURCE_EXTENSIONS.iter().any(|end| path.ends_with(end))
}

/// The path without `.`, empty parts and inner `..`. `None` if it leaves its start or names no file.
pub fn clean(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            parts.pop()?;
        } else {
            parts.push(part);
        }
    }
    let is_plain =
        |part: &&str| !part.contains('\0') && (cfg!(unix) || !part.contains(['\\', ':']));
    (!parts.is_empty() && parts.iter().all(is_plain)).then(|| parts.join("/"))
}

/// A name below a folder, which is empty for the root.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// The path as text, with `/` between its parts on every system.
pub fn with_slashes(path: &Path) -> String {
    let text = ordinary_path(path).to_string_lossy();
    // Only a backslash means anything in a path that must keep Windows' `\\?\`.
    if MAIN_SEPARATOR == '/' || text.starts_with(r"\\?\") {
        return text.into_owned();
    }
    text.replace(MAIN_SEPARATOR, "/")
}

/// The way from the working folder to an absolute path.
pub fn from_working_folder(path: &Path) -> PathBuf {
    let working = std::env::current_dir().unwrap_or_default();
    let (working, path) = (ordinary_path(&working), ordinary_path(path));
    let shared = working.iter().zip(path).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.to_owned();
    }
    let up = working.iter().skip(shared).map(|_| "..".as_ref());
    let relative: PathBuf = up.chain(path.iter().skip(shared)).collect();
    if relative.as_os_str().is_empty() {
        ".".into()
    } else {
        relative
    }
}

/// The path itself, or the folder that it is in if it is a file.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent().filter(|_| path.is_file()) {
        Some(folder) if folder.as_os_str().is_empty() => Path::new("."),
        Some(folder) => folder,
        None => path,
    }
}

/// The absolute path, with links resolved in all but a file's own name. A file that is a link
/// belongs to the folder that holds it, wherever it leads.
pub(crate) fn real(path: &Path) -> std::io::Result<PathBuf> {
    let folder = folder_of(path).canonicalize()?;
    Ok(match path.file_name().filter(|_| path.is_file()) {
        Some(name) => folder.join(name),
        None => folder,
    })
}
