//! An order for many packages, in which a base is done before those that include it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use krm_core::Need;
use krm_core::kptfile::Kptfile;
use krm_engine::Image;
use krm_package::{KPTFILE, Reach, input, loose};

use super::{MAX_DEPTH, Shelf};
use crate::Options;

/// What can be done side by side.
#[derive(Default)]
pub(crate) struct Wave {
    /// Positions among the packages of the job.
    pub(crate) packages: Vec<usize>,
    /// The real paths of bases that are none of those packages.
    pub(crate) other_bases: Vec<PathBuf>,
}

/// It also tells the shelf which bases are wanted. A base that this misses, such as that of a
/// subpackage, is still rendered when a step asks for it.
pub(crate) fn waves(packages: &[PathBuf], options: &Options, shelf: &Shelf) -> Vec<Wave> {
    let real: Vec<_> = packages
        .iter()
        .map(|it| it.canonicalize().unwrap_or_default())
        .collect();
    let mut depths = Depths {
        options,
        shelf,
        listed: real.iter().map(PathBuf::as_path).zip(0..).collect(),
        known: HashMap::new(),
    };
    let mut waves = Vec::from_iter(std::iter::repeat_with(Wave::default).take(MAX_DEPTH + 1));
    for (position, package) in real.iter().enumerate() {
        waves[depths.of(package, 0)].packages.push(position);
    }
    for (base, depth) in depths.known {
        if !depths.listed.contains_key(&*base) {
            waves[depth].other_bases.push(base);
        }
    }
    waves
}

struct Depths<'a> {
    options: &'a Options,
    shelf: &'a Shelf,
    listed: HashMap<&'a Path, usize>,
    known: HashMap<PathBuf, usize>,
}

impl Depths<'_> {
    /// How many waves must come before a folder's own.
    fn of(&mut self, real: &Path, level: usize) -> usize {
        if let Some(&depth) = self.known.get(real) {
            return depth;
        }
        // This ends a cycle, which the render will report.
        self.known.insert(real.to_owned(), 0);
        // A part of a package is copied as that package's render leaves it.
        let mut holders = real
            .ancestors()
            .skip(1)
            .filter(|it| self.listed.contains_key(it));
        let mut before = Vec::from_iter(
            holders
                .next()
                .filter(|_| !self.listed.contains_key(real))
                .map(Path::to_owned),
        );
        for base in bases_of(real, self.options).unwrap_or_default() {
            self.shelf.want(base.clone());
            before.push(base);
        }
        before.retain(|_| level < MAX_DEPTH);
        let depth = before
            .iter()
            .map(|it| self.of(it, level + 1) + 1)
            .max()
            .unwrap_or(0)
            .min(MAX_DEPTH);
        self.known.insert(real.to_owned(), depth);
        depth
    }
}

/// The real paths that the steps of a folder's Kptfile include.
fn bases_of(folder: &Path, options: &Options) -> Option<Vec<PathBuf>> {
    let bytes = input::read_file(folder.join(KPTFILE)).ok()?;
    // Most Kptfiles include nothing, and need not be parsed twice.
    bytes.windows(4).find(|word| word == b"path")?;
    let kptfile = loose::parse_config(String::new(), bytes).ok()?;
    let reach = Reach::new(folder, options.root_for(folder)).ok()?;
    let steps = Kptfile::new(&kptfile)
        .ok()?
        .decode()
        .ok()?
        .pipeline
        .mutators;
    let bases = steps
        .iter()
        .filter(|step| step.when.is_none())
        .filter_map(|step| {
            let function = options
                .registry
                .function_behind(&Image::parse(step.image.as_deref()?).ok()?)?;
            let path = step
                .config_map
                .get("path")
                .filter(|_| function.needs().contains(&Need::Bases))?;
            reach.resolve(path.as_ref()).ok()
        });
    Some(
        bases
            .filter(|base| base.exists() && !folder.starts_with(base) && !base.starts_with(folder))
            .collect(),
    )
}
