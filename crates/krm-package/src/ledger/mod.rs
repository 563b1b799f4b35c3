//! Following the generated resources through a run, so that no edit of a person is overwritten.
//!
//! A host [opens](Ledger::open) a ledger, lets it [observe](Ledger::observe) each step, and
//! [settles](Ledger::settle) it before it writes.

mod guesses;
mod lineage;
mod losses;
mod rivals;

use std::collections::{HashMap, HashSet};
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
    /// Whether a second step took it for its own, and changed or removed it.
    is_contested: bool,
}

/// What a generator did about a resource in this run.
#[derive(Debug)]
struct Made {
    claim: Claim,
    /// The resource before any later step.
    output: KubeObject,
    origin: Origin,
    step: Option<String>,
    config_file: Option<String>,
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
    /// Starts with the resources of a package that have a record, or a generator's annotation.
    pub fn open(package: &Package) -> Self {
        let mut ledger = Self::default();
        let finders = [RECORD_START, GENERATED_BY].map(memchr::memmem::Finder::new);
        for file in package.files.values() {
            let text = file.stream.source_text().as_bytes();
            if finders.iter().all(|finder| finder.find(text).is_none()) {
                continue;
            }
            for item in file.items() {
                let record = Record::of(item);
                if record.is_some() || item.annotation(GENERATED_BY).is_some() {
                    ledger.add(item, Some(item.clone()), record);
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
            is_contested: false,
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

    /// Whether a generator has claimed an item in this run.
    pub fn is_claimed(&self, item: &KubeObject) -> bool {
        self.position_of(item)
            .is_some_and(|position| self.entries[position].made.is_some())
    }

    /// The keys of the steps that are known to have run before: a record names them, or they have
    /// claimed a resource whose record names none.
    pub fn established_steps(&self) -> HashSet<&str> {
        let on_disk = self.entries.iter().filter(|it| it.on_disk.is_some());
        on_disk
            .filter_map(|entry| entry.recorded_step().or(entry.claiming_step()))
            .collect()
    }

    /// Each pair of a key that a record names, and the key of the step that has claimed that resource.
    pub fn successions(&self) -> HashSet<(&str, &str)> {
        let entries = self.entries.iter();
        entries
            .filter_map(|entry| entry.recorded_step().zip(entry.claiming_step()))
            .collect()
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
        let made_of = |claim, item: &KubeObject| Made {
            claim,
            output: item.clone(),
            origin: Origin::of(item, pipeline),
            step: (maker.key_for)(item),
            config_file: maker.config.and_then(KubeObject::file).map(str::to_owned),
        };
        self.contest_removed(before, after, &made_of(Claim::Made, &after[claims[0].0]));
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
            let (entry, made) = (&mut self.entries[position], made_of(claim, item));
            match &entry.made {
                // A package above may run the same generator again. The first step stays the maker.
                Some(first) => entry.is_contested |= rivals::overwrites(first, &made),
                None => entry.made = Some(made),
            }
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
                _ if entry.is_contested => settled.findings.extend(rivals::refuse(entry)),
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
    fn recorded_step(&self) -> Option<&str> {
        self.record.as_ref()?.step.as_deref()
    }

    fn claiming_step(&self) -> Option<&str> {
        self.made.as_ref()?.step.as_deref()
    }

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
