//! Generators that run in place, where the output of the last run is among the items.
//!
//! A generator owns what it [puts](Outputs::put). `krm` and the function's own `--in-place` record a
//! fingerprint of each such resource, and fail where a later run would overwrite a person's edit.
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

pub(crate) mod claim;
pub(crate) mod fields;
pub(crate) mod fingerprint;
pub(crate) mod notes;
pub(crate) mod other_hosts;
pub(crate) mod record;
mod renames;

use std::collections::{BTreeSet, HashMap};

use self::claim::Claim;
use self::record::Record;
use self::renames::{Foreign, prefix_and_name};
use crate::annotations::GENERATED_BY;
use crate::{KubeObject, Result};

/// The package whose pipeline is running. kpt sends the resources of its subpackages too, and they are not its own.
#[derive(Clone, Debug)]
pub struct OwnPackage {
    directory: Option<String>,
    subpackages: BTreeSet<String>,
    /// The subpackages that a render names, whose items have paths from their own folders.
    nested: BTreeSet<String>,
    /// The names of its resources that can be a generator's config.
    config_names: BTreeSet<String>,
    /// Whether its configs are among the items, so that one which is not there is gone.
    shows_configs: bool,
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
        let mut package = Self {
            directory: directory.map(str::to_owned),
            subpackages: folders.map(|(folder, _)| with_slash(folder)).collect(),
            nested: nested.map(with_slash).collect(),
            config_names: BTreeSet::new(),
            shows_configs: false,
        };
        for item in items {
            let is_alike = item.kind() == config.kind();
            if !package.has(item) {
                continue;
            } else if item.is_kptfile() {
                package.shows_configs |= package.directory.is_some();
            } else if is_alike || item.is_local_config() || item.group() == "fn.kpt.dev" {
                package.shows_configs |= is_alike && item.name() == config.name();
                package.config_names.insert(item.name().to_owned());
            }
        }
        package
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
        mark_as_new(&mut output);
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
    let found = old.clone();
    old.update(&output)?;
    Claim::Made.put_over(Some(found), old);
    Ok(())
}

/// Tells the host that the generator owns an output which it adds by itself, without [`Outputs::put`].
pub fn mark_as_new(output: &mut KubeObject) {
    Claim::Made.put_over(None, output);
}

/// Tells the host that an output was just put over a resource which a person may have written. The run
/// fails with `advice`, unless that resource ends with the data that it had.
pub fn mark_as_adopted(output: &mut KubeObject, advice: &str) {
    Claim::Adopted(advice.to_owned()).put_on(output);
}

/// Tells the host that an output was just put over a resource which the user has asked to replace.
pub fn mark_as_taken_over(output: &mut KubeObject) {
    Claim::TakenOver.put_on(output);
}

/// Tells the host whether the `data` of the output that was just replaced still had the hash in its name.
/// That shows an edit where there is no fingerprint.
pub fn mark_hash_as_checked(output: &mut KubeObject, fits: bool) {
    Claim::MadeOverHashed { fits }.put_on(output);
}

/// Makes an earlier output an ordinary resource, which its generator will neither change nor remove.
pub fn release(output: &mut KubeObject) -> Result<()> {
    output.remove_annotation(GENERATED_BY);
    Claim::Released.put_on(output);
    Record::erase(output)
}

/// Whether a resource has the comment with a fingerprint, which shows that it was generated.
pub fn has_fingerprint(item: &KubeObject) -> bool {
    Record::of(item).is_some()
}

/// Whether a resource has a fingerprint that `function` may have left. It is a way to find outputs that
/// cannot have the annotation [`GENERATED_BY`].
pub fn has_fingerprint_of(function: &str, item: &KubeObject) -> bool {
    Record::of(item).is_some_and(|record| record.may_be_from(function))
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
    kept: Vec<usize>,
    /// In the order of the items.
    foreign: Vec<Foreign>,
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
        let mut foreign = Vec::new();
        for (position, item) in items.iter().enumerate() {
            let mark = item.annotation(GENERATED_BY);
            let Some(mark) = mark.filter(|_| package.has(item) && may_be_output(item)) else {
                continue;
            };
            if let Some(key) = key_of(owner, item) {
                previous.entry(key.to_owned()).or_default().push(position);
            } else if let Some((other, key)) = mark.split_once('/')
                && prefix_and_name(other).0 == prefix_and_name(owner).0
            {
                foreign.push(Foreign {
                    owner: other.to_owned(),
                    key: key.to_owned(),
                    position,
                });
            }
        }
        let stale = previous.values().flatten().copied().collect();
        Self {
            owner: owner.to_owned(),
            package,
            previous,
            stale,
            kept: Vec::new(),
            foreign,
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
        if self.previous(key).is_none() {
            self.follow_rename_to(items, key, &output);
        }
        let previous = self.previous(key);
        if let Some(position) = previous {
            self.stale.remove(&position);
        }
        let position =
            self.package
                .place_with(&mut self.file_ends, items, previous, output, file)?;
        self.previous.insert(key.to_owned(), vec![position]);
        Ok(position)
    }

    /// Leaves the last run's output for a key as it is.
    pub fn keep(&mut self, key: &str) {
        if let Some(position) = self.previous(key)
            && self.stale.remove(&position)
        {
            self.kept.push(position);
        }
    }

    /// Removes the [`stale`](Self::stale) outputs, and returns them.
    pub fn remove_stale(self, items: &mut Vec<KubeObject>) -> Vec<KubeObject> {
        for &position in &self.kept {
            if let Some(item) = items.get_mut(position).filter(|item| !Claim::is_on(item)) {
                Claim::Kept.put_on(item);
            }
        }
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
