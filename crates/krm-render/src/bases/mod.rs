//! The folders that packages include. Each is read or rendered once, however many include it.

mod contents;
mod order;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use krm_core::annotations::GENERATED_BY;
use krm_core::host::{Base, Bases};
use krm_core::{Context, Error, KubeObject, Result};
use krm_package::Reach;

pub(crate) use self::contents::base_of;
pub(crate) use self::order::waves;
use crate::{Location, Options};

/// How many bases may include one another in a row.
const MAX_DEPTH: usize = 20;

/// What the renders of one job share.
#[derive(Debug, Default)]
pub(crate) struct Shelf {
    /// By real path. An entry without a value is wanted, but not yet there.
    known: Mutex<HashMap<PathBuf, Option<Result<Arc<Base>>>>>,
    /// Writers share it, and the reader of a base has it alone, so it never sees half a write.
    pub(crate) disk: RwLock<()>,
}

impl Shelf {
    fn known(&self) -> MutexGuard<'_, HashMap<PathBuf, Option<Result<Arc<Base>>>>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that some package will ask for this one.
    pub(crate) fn want(&self, real: PathBuf) {
        self.known().entry(real).or_default();
    }

    /// Keeps the outcome of a package's own render, if it is wanted.
    pub(crate) fn offer(&self, real: &Path, base: impl FnOnce() -> Result<Base>) {
        if matches!(self.known().get(real), Some(None)) {
            let base = base().map(Arc::new);
            self.known().insert(real.to_owned(), Some(base));
        }
    }
}

/// Gets the bases of one run.
#[derive(Debug)]
pub(crate) struct Includer {
    pub(crate) options: Options,
    pub(crate) shelf: Arc<Shelf>,
    /// The bases whose render led to this run, the outermost first.
    chain: Vec<PathBuf>,
    used: Mutex<Vec<Arc<Base>>>,
    /// The path of the base whose copies go to each folder.
    folders: Mutex<HashMap<PathBuf, String>>,
}

impl Includer {
    pub(crate) fn new(options: &Options, shelf: Arc<Shelf>, chain: Vec<PathBuf>) -> Self {
        Self {
            options: options.clone(),
            shelf,
            chain,
            used: Mutex::default(),
            folders: Mutex::default(),
        }
    }

    /// The base at a real path. No thread waits for another's render, since that could be waiting too.
    pub(crate) fn get(&self, real: &Path, chain: Vec<PathBuf>) -> Result<Arc<Base>> {
        if let Some(Some(known)) = self.shelf.known().get(real) {
            return known.clone();
        }
        let includer = Self::new(&self.options, Arc::clone(&self.shelf), chain);
        let base = contents::read(real, includer).map(Arc::new);
        self.shelf
            .known()
            .insert(real.to_owned(), Some(base.clone()));
        base
    }

    pub(crate) fn has_copied(&self) -> bool {
        !self.used().is_empty()
    }

    fn used(&self) -> MutexGuard<'_, Vec<Arc<Base>>> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where a base has a field of a copy, or else the nearest field that holds it.
    pub(crate) fn origin_of(
        &self,
        copy: &KubeObject,
        field: &krm_core::yaml::Path,
    ) -> Option<Location> {
        let (_, key) = copy.annotation(GENERATED_BY)?.split_once('/')?;
        let stem_of =
            |item: &KubeObject| Path::new(item.file().unwrap_or_default()).with_extension("");
        let used = self.used();
        let mut all = used
            .iter()
            .flat_map(|base| base.keys.iter().zip(&base.items));
        let (_, original) =
            all.find(|(own, item)| *own == key && stem_of(copy).ends_with(stem_of(item)))?;
        (0..=field.steps().len()).rev().find_map(|length| {
            Location::in_object(original, &field.steps()[..length].iter().cloned().collect())
        })
    }
}

impl Bases for Includer {
    fn reserve(&self, folder: &Path, path: &str) -> Option<String> {
        let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        let first = folders
            .entry(folder.to_owned())
            .or_insert_with(|| path.to_owned());
        (first != path).then(|| first.clone())
    }

    fn resources_at(&self, context: &Context, path: &Path) -> Result<Arc<Base>> {
        let reach = Reach::of(context)?;
        let (real, shown) = (reach.resolve(path)?, path.display());
        let mut chain = self.chain.clone();
        chain.push(reach.base().to_owned());
        if !real.exists() {
            return Err(Error::new(format!(
                "`{shown}` does not exist; the path starts from the Kptfile's folder"
            )));
        } else if let Some(start) = chain.iter().position(|folder| folder.starts_with(&real)) {
            let folders = chain[start..]
                .iter()
                .chain([&real])
                .map(|it| Reach::shown(it));
            return Err(Error::new(format!(
                "the packages include each other in a cycle: {}; move what they share into a folder beside them",
                Vec::from_iter(folders).join(" -> ")
            )));
        } else if real.starts_with(reach.base()) {
            return Err(Error::new(format!(
                "`{shown}` is inside the package; move it beside the package, or remove the step"
            )));
        } else if chain.len() > MAX_DEPTH {
            return Err(Error::new(format!(
                "bases are nested more than {MAX_DEPTH} deep; merge some of them"
            )));
        }
        let base = self.get(&real, chain)?;
        self.used().push(Arc::clone(&base));
        Ok(base)
    }
}
