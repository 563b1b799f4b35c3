//! Paths with slashes, as annotations have them.

/// The path without `.`, empty parts and inner `..`. `None` if it leaves its start or names no file.
pub(crate) fn clean(path: &str) -> Option<String> {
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

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}
