//! A path as a `file://` URL has it. Windows writes `C:\schemas` there as `/C:/schemas`.

use std::path::Path;

/// What follows `file://` for an absolute path, before it is escaped.
pub(crate) fn from_path(path: &Path) -> Vec<u8> {
    if !cfg!(windows) {
        return path.as_os_str().as_encoded_bytes().to_vec();
    }
    from_windows_path(&path.to_string_lossy()).into_bytes()
}

/// The path for what follows `file://`.
pub(crate) fn to_path(in_url: &str) -> &str {
    if cfg!(windows) {
        to_windows_path(in_url)
    } else {
        in_url
    }
}

fn from_windows_path(canonical: &str) -> String {
    let path = canonical.replace('\\', "/");
    match path.strip_prefix("//?/UNC/") {
        Some(share) => format!("//{share}"),
        None => format!("/{}", path.trim_start_matches("//?/")),
    }
}

fn to_windows_path(in_url: &str) -> &str {
    match in_url.as_bytes() {
        [b'/', drive, b':', ..] if drive.is_ascii_alphabetic() => &in_url[1..],
        _ => in_url,
    }
}

#[test]
fn a_windows_path_comes_back_from_its_url() {
    for (canonical, in_url, path) in [
        (r"\\?\C:\a\b.json", "/C:/a/b.json", "C:/a/b.json"),
        (r"\\?\UNC\nas\a\b.json", "//nas/a/b.json", "//nas/a/b.json"),
    ] {
        assert_eq!(from_windows_path(canonical), in_url);
        assert_eq!(to_windows_path(in_url), path);
    }
}
