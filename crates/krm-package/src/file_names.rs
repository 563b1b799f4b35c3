//! Which paths can be written on a system. Paths have slashes here, as they do in annotations.

use std::collections::HashMap;

use krm_core::{Error, Result};

pub(crate) const RESOURCE_EXTENSIONS: [&str; 3] = [".yaml", ".yml", ".json"];

/// The rules of a system for the names of files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileNames {
    /// Any name will do.
    Linux,
    /// Upper and lower case are the same.
    MacOs,
    /// Upper and lower case are the same, and some characters and names are reserved.
    Windows,
}

impl FileNames {
    /// The rules of the system that this program runs on.
    pub const HERE: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// Fails if a relative path has a name that the system would refuse, or take for another.
    pub fn check(self, path: &str) -> Result<()> {
        if self != Self::Windows {
            return Ok(());
        }
        match path.split('/').find_map(fault_on_windows) {
            None => Ok(()),
            Some(fault) => Err(Error::new(format!(
                "cannot write {path}: on Windows {fault}; give the resource another path"
            ))),
        }
    }

    /// Fails if a `new` path would be the same file as an `old` one, or as another new one. Writing
    /// or deleting one of the two would then lose the resources of the other.
    pub fn check_distinct(
        self,
        old: impl IntoIterator<Item = impl AsRef<str>>,
        new: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<()> {
        if self == Self::Linux {
            return Ok(());
        }
        let mut spellings = HashMap::new();
        for path in old {
            spellings.insert(path.as_ref().to_lowercase(), path.as_ref().to_owned());
        }
        for path in new {
            let path = path.as_ref();
            if let Some(other) = spellings.insert(path.to_lowercase(), path.to_owned()) {
                return Err(Error::new(format!(
                    "cannot write {path}: on this system it is the same file as {other}; use \
                     paths that differ in more than case"
                )));
            }
        }
        Ok(())
    }
}

fn fault_on_windows(name: &str) -> Option<String> {
    let is_reserved = |character: &char| *character < ' ' || r#"<>:"\|?*"#.contains(*character);
    if let Some(character) = name.chars().find(is_reserved) {
        return Some(format!("a name cannot contain {character:?}"));
    }
    if name.ends_with(['.', ' ']) && !matches!(name, "." | "..") {
        return Some("a name cannot end with a dot or a space".to_owned());
    }
    let stem = name.split('.').next()?.trim_end().to_ascii_lowercase();
    match stem.as_bytes() {
        b"aux"
        | b"con"
        | b"nul"
        | b"prn"
        | [b'c', b'o', b'm', b'1'..=b'9']
        | [b'l', b'p', b't', b'1'..=b'9'] => Some(format!("`{stem}` is the name of a device")),
        b"git~1" => Some(format!("`{stem}` is another name of .git")),
        _ => None,
    }
}

/// FNV-1a. Programs that different compilers have built must agree, so std's hasher will not do.
pub(crate) fn stable_hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// The path with each name that no file system would take cut short. A hash of the whole name
/// keeps it apart from others, and its extension stays.
pub(crate) fn shortened(path: &str) -> String {
    const MAX_NAME_BYTES: usize = 255;
    const KEPT_BYTES: usize = 200;
    let shorten = |name: &str| {
        if name.len() <= MAX_NAME_BYTES {
            return name.to_owned();
        }
        let start = &name[..name.floor_char_boundary(KEPT_BYTES)];
        let extension = RESOURCE_EXTENSIONS
            .into_iter()
            .find(|end| name.ends_with(end));
        format!(
            "{start}-{:016x}{}",
            stable_hash(name),
            extension.unwrap_or_default()
        )
    };
    path.split('/').map(shorten).collect::<Vec<_>>().join("/")
}
