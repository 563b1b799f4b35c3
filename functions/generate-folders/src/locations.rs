//! Where resources lie, in one form for a render and for a function that runs alone.

use std::path::{Path, PathBuf};

use krm_sdk::KubeObject;

/// An item's file, with the folder of its package if the host tells that.
pub(crate) fn location(item: &KubeObject) -> PathBuf {
    Path::new(item.package().unwrap_or_default()).join(item.file().unwrap_or_default())
}

/// The folders of the packages among the items.
pub(crate) struct Locations(Vec<PathBuf>);

impl Locations {
    pub(crate) fn among(items: &[KubeObject]) -> Self {
        let kptfiles = items.iter().filter(|item| item.is_kptfile());
        let folders = kptfiles.filter_map(|kptfile| Some(location(kptfile).parent()?.to_owned()));
        Self(folders.collect())
    }

    /// The folder of the package that an item is in.
    pub(crate) fn package_of<'a>(&'a self, item: &'a KubeObject) -> &'a Path {
        if let Some(package) = item.package() {
            return Path::new(package);
        }
        let file = location(item);
        let above = self.0.iter().filter(|folder| file.starts_with(folder));
        above.max().map_or(Path::new(""), PathBuf::as_path)
    }
}
