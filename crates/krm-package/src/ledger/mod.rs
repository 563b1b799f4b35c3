//! Following the generated resources through a run, so that no edit of a person is overwritten.
//!
//! A host [opens](Ledger::open) a ledger, lets it [observe](Ledger::observe) each step, and
//! [settles](Ledger::settle) it before it writes.

mod lineage;
mod losses;

use std::collections::HashMap;
use std::num::NonZeroU64;

use krm_core::annotations::GENERATED_BY;
use krm_core::host::generated::{Claim, Fingerprint, Origin, RECORD_START, Record, pipeline_hash};
use krm_core::{Finding, KubeObject, Result};

use crate::Package;

/// The generated resources of a run. It is empty, and costs nothing more, if there are none.
#[derive(Debug, Default)]
pub struct Ledger {
    entries: Vec<Entry>,
    /// The position in `entries` of each resource, by the stamp of its latest version.
    by_stamp: HashMap<NonZeroU64, usize>,
}

#[derive(Debug)]
struct Entry {
    /// The resource as it was read, unless it is new.
    on_disk: Option<KubeObject>,
    record: Option<Record>,
    made: Option<Made>,
}

/// What a generator did about a resource in this run.
#[derive(Debug)]
struct Made {
    claim: Claim,
    origin: Origin,
    step: Option<String>,
}

/// The step whose output a ledger observes.
pub struct Maker<'a> {
    /// The step's config.
    pub config: Option<&'a KubeObject>,
    /// How the record of a resource names this step. A step outside a pipeline has no name.
    pub key_for: &'a dyn Fn(&KubeObject) -> Option<String>,
}

/// What kind of run a ledger is settled for.
#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    /// One function, whose edits to what others have generated count as a person's.
    OneFunction,
    /// A pipeline.
    Render {
        /// Whether the step that the record of a resource names has been taken out.
        has_lost_step: &'a dyn Fn(&KubeObject, &str) -> bool,
    },
}

/// What settling a ledger found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Settled {
    /// What the run would lose. After an error, nothing may be written.
    pub findings: Vec<Finding>,
    /// The resources whose step was taken out, each with the key of that step.
    pub left_behind: Vec<(String, KubeObject)>,
}

impl Ledger {
    /// Starts with the resources of a package that have a record.
    pub fn open(package: &Package) -> Self {
        let mut ledger = Self::default();
        let finder = memchr::memmem::Finder::new(RECORD_START);
        for file in package.files.values() {
            if finder.find(file.stream.source_text().as_bytes()).is_none() {
                continue;
            }
            for item in file.items() {
                if let Some(record) = Record::of(item) {
                    ledger.add(item, Some(item.clone()), Some(record));
                }
            }
        }
        ledger
    }

    /// Whether no resource of the run is known to be generated.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    fn add(&mut self, now: &KubeObject, on_disk: Option<KubeObject>, record: Option<Record>) {
        let position = self.entries.len();
        self.by_stamp
            .extend(now.stamp_number().map(|it| (it, position)));
        self.entries.push(Entry {
            on_disk,
            record,
            made: None,
        });
    }

    fn position_of(&self, item: &KubeObject) -> Option<usize> {
        self.by_stamp.get(&item.stamp_number()?).copied()
    }

    /// The step that the record of an item names, unless a generator has claimed the item in this run.
    pub fn awaited_step(&self, item: &KubeObject) -> Option<&str> {
        let entry = &self.entries[self.position_of(item)?];
        let record = entry.record.as_ref().filter(|_| entry.made.is_none())?;
        record.step.as_deref()
    }

    /// Whether any record that was read names this step.
    pub fn names_step(&self, key: &str) -> bool {
        let mut records = self
            .entries
            .iter()
            .filter_map(|entry| entry.record.as_ref());
        records.any(|record| record.step.as_deref() == Some(key))
    }

    /// Follows the resources through one step, and takes the generator's claims off its output, which
    /// must have passed [`check_output`](crate::check_output).
    pub fn observe(
        &mut self,
        package: &Package,
        before: &[KubeObject],
        after: &mut [KubeObject],
        maker: &Maker<'_>,
    ) {
        let taken = after.iter_mut().map(Claim::take_from).enumerate();
        let claims = Vec::from_iter(taken.filter_map(|(at, claim)| Some((at, claim?))));
        if claims.is_empty() && self.is_empty() {
            return;
        }
        let edited = lineage::edited(before, after);
        for (&at, old) in &edited {
            if let (Some(position), Some(stamp)) = (self.position_of(old), after[at].stamp_number())
            {
                self.by_stamp.insert(stamp, position);
            }
        }
        if claims.is_empty() {
            return;
        }
        let pipeline = pipeline_hash(maker.config, before);
        for (at, claim) in claims {
            let item = &after[at];
            let position = self.position_of(item).unwrap_or(self.entries.len());
            if position == self.entries.len() {
                let found = edited.get(&at).copied();
                let on_disk = match claim {
                    // What an earlier step has made must not be overwritten either.
                    Claim::Adopted(_) => found.map(|it| as_read(package, it).unwrap_or(it)),
                    _ if found.is_some() => found.and_then(|it| as_read(package, it)),
                    // A new resource may have taken the place of another in its file.
                    _ => as_read(package, item)
                        .filter(|it| it.annotation(GENERATED_BY) == item.annotation(GENERATED_BY)),
                };
                self.add(item, on_disk.cloned(), None);
            }
            let origin = Origin::of(item, pipeline);
            // A package above may run the same generator again. The first step stays the maker.
            self.entries[position].made.get_or_insert_with(|| Made {
                claim,
                origin,
                step: (maker.key_for)(item),
            });
        }
    }

    /// Finds what writing `items` would lose, and brings their records up to date.
    pub fn settle(&self, items: &mut [KubeObject], occasion: Occasion<'_>) -> Result<Settled> {
        let mut settled = Settled::default();
        if self.is_empty() {
            return Ok(settled);
        }
        let mut outcomes: Vec<Option<&mut KubeObject>> = Vec::new();
        outcomes.resize_with(self.entries.len(), || None);
        for item in items {
            if let Some(position) = self.position_of(item) {
                outcomes[position] = Some(item);
            }
        }
        for (entry, outcome) in self.entries.iter().zip(outcomes) {
            match outcome {
                Some(item) => {
                    entry.settle(item, occasion, &mut settled)?;
                    if !item.is_stamped() {
                        item.stamp();
                    }
                }
                None => settled.findings.extend(losses::by_removal(entry, occasion)),
            }
        }
        Ok(settled)
    }
}

/// An item as its file has it, from before any step.
fn as_read<'a>(package: &'a Package, item: &KubeObject) -> Option<&'a KubeObject> {
    let file = package.file(&package.path_of(item))?;
    file.items()
        .get(item.index()?)
        .filter(|it| it.kind() == item.kind())
}

impl Entry {
    fn settle(
        &self,
        item: &mut KubeObject,
        occasion: Occasion<'_>,
        settled: &mut Settled,
    ) -> Result<()> {
        let record = match &self.made {
            Some(made) if made.claim == Claim::Released => return Record::erase(item),
            Some(made) if made.claim != Claim::Kept => {
                settled.findings.extend(losses::by_change(self, item));
                self.record_of_rebuilt(item, made)
            }
            _ => self.record_of_kept(item, occasion, settled),
        };
        record.map_or(Ok(()), |record| record.write(item))
    }

    /// A file whose data stays is left alone, unless its record has become untrue.
    fn record_of_rebuilt(&self, item: &KubeObject, made: &Made) -> Option<Record> {
        let recorded_step = self.record.as_ref().and_then(|record| record.step.clone());
        let new = Record {
            data: Fingerprint::of(item),
            origin: made.origin,
            step: made.step.clone().or(recorded_step),
            is_draft: false,
        };
        if self.on_disk.as_ref() != Some(item) {
            return Some(new);
        }
        let old = self.record.clone()?;
        let fits = match old.is_draft {
            true => old.origin == new.origin,
            false => old.data == new.data,
        };
        let has_other_step = old.step.is_some() && old.step != new.step;
        Some(if fits && !has_other_step { old } else { new })
    }

    /// No generator has rebuilt it, so an edit that it has must still show as one in the next run.
    fn record_of_kept(
        &self,
        item: &KubeObject,
        occasion: Occasion<'_>,
        settled: &mut Settled,
    ) -> Option<Record> {
        let Occasion::Render { has_lost_step } = occasion else {
            return None;
        };
        let (on_disk, mut record) = (self.on_disk.as_ref()?, self.record.clone()?);
        if let Some(made) = self.made.as_ref().filter(|_| record.step.is_some()) {
            record.step.clone_from(&made.step);
        } else if let Some(step) = record.step.take_if(|step| has_lost_step(item, step)) {
            settled.left_behind.push((step, on_disk.clone()));
        }
        if record.step.is_some() {
            settled.findings.extend(losses::by_change(self, item));
        }
        record.data = record.data.following(on_disk, item);
        Some(record)
    }
}
