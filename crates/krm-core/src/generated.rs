//! Generators that run in place, where the output of the last run is among the items.
//!
//! ```
//! use krm_sdk::KubeObject;
//! use krm_sdk::generated::{Outputs, OwnPackage};
//!
//! let (config, mut items) = (KubeObject::new("example.org/v1", "Tides", "my-config"), Vec::new());
//! for name in ["tides-1", "tides-2"] {
//!     let mut outputs = Outputs::of(config.name(), OwnPackage::of(&config, &items), &items, |_| true);
//!     outputs.put(&mut items, "tides", KubeObject::new("v1", "ConfigMap", name), "tides.yaml")?;
//!     outputs.remove_stale(&mut items);
//! }
//! assert_eq!((items.len(), items[0].name()), (1, "tides-2"));
//! # Ok::<(), krm_sdk::Error>(())
//! ```

use std::collections::{BTreeSet, HashMap};

use crate::annotations::GENERATED_BY;
use crate::{KubeObject, Result};

/// The package whose pipeline is running. kpt sends the resources of its subpackages too, and they are not its own.
#[derive(Clone, Debug)]
pub struct OwnPackage {
    directory: Option<String>,
    subpackages: BTreeSet<String>,
    /// The subpackages that a render names, whose items have paths from their own folders.
    nested: BTreeSet<String>,
}

impl OwnPackage {
    /// Finds it: a render names each item's package, and otherwise the Kptfiles' paths tell. A config from a file
    /// names it even if the step's selectors let only a subpackage's items through.
    pub fn of(config: &KubeObject, items: &[KubeObject]) -> Self {
        let directory = items
            .iter()
            .filter_map(KubeObject::package)
            .min_by_key(|directory| directory.len());
        let is_above = |own: &&str| {
            directory.is_some_and(|topmost| std::path::Path::new(topmost).starts_with(own))
        };
        let directory = config.package().filter(is_above).or(directory);
        let kptfiles = items
            .iter()
            .filter(|item| item.is_kptfile())
            .filter_map(KubeObject::file);
        let folders = kptfiles.filter_map(|path| path.trim_start_matches("./").rsplit_once('/'));
        let nested = items
            .iter()
            .filter_map(|item| item.package()?.strip_prefix(directory?)?.strip_prefix('/'));
        let with_slash = |folder| format!("{folder}/");
        Self {
            directory: directory.map(str::to_owned),
            subpackages: folders.map(|(folder, _)| with_slash(folder)).collect(),
            nested: nested.map(with_slash).collect(),
        }
    }

    /// Whether a new file at this path would be its own, and not a subpackage's.
    pub fn has_file(&self, file: &str) -> bool {
        !is_in_any(&self.subpackages, file) && !is_in_any(&self.nested, file)
    }

    /// Whether an item is its own, and not a subpackage's.
    pub fn has(&self, item: &KubeObject) -> bool {
        let is_below = |file: &str| is_in_any(&self.subpackages, file);
        item.package()
            .is_none_or(|package| Some(package) == self.directory.as_deref())
            && !item.file().is_some_and(is_below)
    }

    /// Puts an output over the item at `previous`, which keeps its file, its host's annotations and the comments of the
    /// fields that remain. Without one it goes last, at the end of `file`. Returns its position.
    ///
    /// Each call reads all the items, so for many outputs prefer [`Outputs::put`].
    pub fn place(
        &self,
        items: &mut Vec<KubeObject>,
        previous: Option<usize>,
        output: KubeObject,
        file: &str,
    ) -> Result<usize> {
        self.place_with(&mut FileEnds::default(), items, previous, output, file)
    }

    fn place_with(
        &self,
        ends: &mut FileEnds,
        items: &mut Vec<KubeObject>,
        previous: Option<usize>,
        output: KubeObject,
        file: &str,
    ) -> Result<usize> {
        if let Some(position) = previous.filter(|&position| position < items.len()) {
            return update_in_place(&mut items[position], output).map(|()| position);
        }
        let index = ends.next_index(self, items, file);
        let mut output = output.copy_as_new();
        output.set_file(file, index);
        items.push(output);
        Ok(items.len() - 1)
    }
}

/// Makes `old` equal to a new output. It keeps its file, the annotations of its host and of kpt,
/// and the comments of the fields that remain. Prefer [`Outputs::put`], unless the outputs cannot
/// have the annotation [`GENERATED_BY`].
pub fn update_in_place(old: &mut KubeObject, mut output: KubeObject) -> Result<()> {
    for (key, value) in old.annotations() {
        if key.starts_with("internal.kpt.dev/") {
            output.set_string(["metadata", "annotations", key], value)?;
        }
    }
    old.update(&output)
}

/// Whether a file lies below one of the folders, each of which ends in a slash.
fn is_in_any(folders: &BTreeSet<String>, file: &str) -> bool {
    let file = file.trim_start_matches("./");
    file.match_indices('/')
        .any(|(slash, _)| folders.contains(&file[..=slash]))
}

/// Where each file of a package ends. It reads every item once, however many are appended.
#[derive(Clone, Debug, Default)]
struct FileEnds {
    next_indexes: HashMap<String, usize>,
    items_read: usize,
}

impl FileEnds {
    /// The index that puts a new item at the end of `file`.
    fn next_index(&mut self, package: &OwnPackage, items: &[KubeObject], file: &str) -> usize {
        for item in items.iter().skip(self.items_read) {
            if let Some(own_file) = item.file().filter(|_| package.has(item)) {
                let next = self.next_indexes.entry(own_file.to_owned()).or_default();
                *next = item.index().unwrap_or(0).max(*next).saturating_add(1);
            }
        }
        self.items_read = items.len();
        self.next_indexes.get(file).copied().unwrap_or(0)
    }
}

/// What one config has generated. Each output has the annotation [`GENERATED_BY`], as `<owner>/<key>`.
///
/// It holds positions, so until [`remove_stale`](Self::remove_stale) items may only be edited or appended.
#[derive(Clone, Debug)]
pub struct Outputs {
    owner: String,
    package: OwnPackage,
    previous: HashMap<String, Vec<usize>>,
    stale: BTreeSet<usize>,
    file_ends: FileEnds,
}

impl Outputs {
    /// Finds the last run's outputs, among the own package's items that `may_be_output`. The owner is usually the
    /// config's name.
    pub fn of(
        owner: &str,
        package: OwnPackage,
        items: &[KubeObject],
        may_be_output: impl Fn(&KubeObject) -> bool,
    ) -> Self {
        let mut previous = HashMap::<String, Vec<usize>>::new();
        for (position, item) in items.iter().enumerate() {
            if let Some(key) =
                key_of(owner, item).filter(|_| package.has(item) && may_be_output(item))
            {
                previous.entry(key.to_owned()).or_default().push(position);
            }
        }
        let stale = previous.values().flatten().copied().collect();
        Self {
            owner: owner.to_owned(),
            package,
            previous,
            stale,
            file_ends: FileEnds::default(),
        }
    }

    /// The package that the outputs belong to.
    pub fn package(&self) -> &OwnPackage {
        &self.package
    }

    /// The position of the last run's output for a key.
    pub fn previous(&self, key: &str) -> Option<usize> {
        self.previous.get(key)?.first().copied()
    }

    /// The positions of the last run's outputs that this run has not put or kept so far.
    pub fn stale(&self) -> &BTreeSet<usize> {
        &self.stale
    }

    /// The key that an item was put under, if this owner made it.
    pub fn key_of<'a>(&self, item: &'a KubeObject) -> Option<&'a str> {
        key_of(&self.owner, item)
    }

    /// Marks an output and [places](OwnPackage::place) it over the last run's for its key. Returns its position.
    pub fn put(
        &mut self,
        items: &mut Vec<KubeObject>,
        key: &str,
        mut output: KubeObject,
        file: &str,
    ) -> Result<usize> {
        output.set_annotation(GENERATED_BY, &format!("{}/{key}", self.owner))?;
        self.keep(key);
        let previous = self.previous(key);
        let position =
            self.package
                .place_with(&mut self.file_ends, items, previous, output, file)?;
        self.previous.insert(key.to_owned(), vec![position]);
        Ok(position)
    }

    /// Leaves the last run's output for a key as it is.
    pub fn keep(&mut self, key: &str) {
        if let Some(position) = self.previous(key) {
            self.stale.remove(&position);
        }
    }

    /// Removes the [`stale`](Self::stale) outputs, and returns them.
    pub fn remove_stale(self, items: &mut Vec<KubeObject>) -> Vec<KubeObject> {
        let mut is_stale = (0..).map(|position| self.stale.contains(&position));
        let removed = items.extract_if(.., |_| is_stale.next() == Some(true));
        removed.collect()
    }
}

fn key_of<'a>(owner: &str, item: &'a KubeObject) -> Option<&'a str> {
    item.annotation(GENERATED_BY)?
        .strip_prefix(owner)?
        .strip_prefix('/')
}
