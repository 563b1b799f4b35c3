//! Finding the links that a render has broken, and the step that broke each.

use std::collections::{HashMap, HashSet};

use krm_fields::links::{Broken, Dangling};
use krm_sdk::{Finding, KubeObject, Severity};

use crate::{Location, Record, Step};

/// The list before and after each mutator. A clone of a list copies no text.
#[derive(Default)]
pub(crate) struct History {
    lists: Vec<Vec<KubeObject>>,
    /// For each mutator that ran, its position among the records and that of its input in `lists`.
    /// Its output is the next list.
    mutators: Vec<(usize, usize)>,
    /// Whether the last list is the input of the next step.
    is_in_a_pipeline: bool,
    pipelines: usize,
}

impl History {
    pub(crate) fn start_pipeline(&mut self) {
        self.is_in_a_pipeline = false;
    }

    pub(crate) fn add_mutator(
        &mut self,
        record: usize,
        before: &[KubeObject],
        after: &[KubeObject],
    ) {
        if !self.is_in_a_pipeline {
            self.lists.push(before.to_vec());
            self.is_in_a_pipeline = true;
            self.pipelines += 1;
        }
        self.mutators.push((record, self.lists.len() - 1));
        self.lists.push(after.to_vec());
    }

    /// The input and the output of each mutator, from the last to the first.
    fn backwards(&self) -> impl Iterator<Item = (usize, &[KubeObject], &[KubeObject])> {
        let mutators = self.mutators.iter().rev();
        mutators
            .map(|&(record, input)| (record, &self.lists[input][..], &self.lists[input + 1][..]))
    }

    /// A warning for each link that a step broke and no later step repaired. `start` gives all
    /// resources as they were read, and `end` is all that the render has made of them.
    pub(crate) fn broken_links<'r>(
        &self,
        start: impl FnOnce() -> Vec<KubeObject>,
        end: &[KubeObject],
        records: &'r [Record],
    ) -> Vec<(Finding, &'r Step)> {
        if self.mutators.is_empty() {
            return Vec::new();
        }
        let dangling = Dangling::of(end);
        let mut found: Vec<(usize, Broken)> = Vec::new();
        for (record, before, after) in self.backwards() {
            let broken = dangling.broken_by(before, after);
            found.extend(broken.into_iter().map(|link| (record, link)));
        }
        // A subpackage's pipeline does not see the links that cross the border of its package.
        if self.pipelines > 1 || self.lists[self.lists.len() - 1].len() != end.len() {
            let start = start();
            let broken = dangling.broken_by(&start, end);
            if !broken.is_empty() {
                let editors = Editors::of(self);
                for link in broken {
                    let record = editors.of_link(&start[link.old_target], &start[link.old_source]);
                    found.extend(record.map(|record| (record, link)));
                }
            }
        }

        let mut seen = HashSet::new();
        found.retain(|(_, link)| {
            seen.insert((link.source, link.path.clone(), link.message.clone()))
        });
        let mut warned = HashMap::new();
        found.retain(|(record, link)| {
            let fields = warned
                .entry(*record)
                .or_insert_with(|| warned_fields(&records[*record]));
            !is_among(fields, &end[link.source], link)
        });
        found.sort_by_key(|(record, link)| (*record, link.source));
        let warning = |(record, link): (usize, Broken)| {
            let step = &records[record].step;
            let message = format!("{}, after {}", link.message, describe(step));
            let mut finding = Finding::new(Severity::Warning, message);
            finding.at(&end[link.source], link.path);
            (finding, step)
        };
        found.into_iter().map(warning).collect()
    }
}

/// A pipeline can have two steps with one image, so the step's place in its Kptfile is given too.
fn describe(step: &Step) -> String {
    let name = step.written.name.as_deref().unwrap_or(step.function());
    match step.place.as_ref().and_then(Location::of) {
        Some(place) => format!("the step `{name}` at {place}"),
        None => format!("the step `{name}`"),
    }
}

/// The file, the index and the field of each warning that a step gave itself.
fn warned_fields(record: &Record) -> HashSet<(&str, usize, &str)> {
    let warnings = record.results.iter();
    warnings
        .filter(|result| result.severity == Severity::Warning)
        .filter_map(|result| {
            let file = result.file.as_ref()?;
            Some((&*file.path, file.index, &*result.field.as_ref()?.path))
        })
        .collect()
}

/// Whether a warning names the link's field, or the namespace beside it.
fn is_among(warned: &HashSet<(&str, usize, &str)>, source: &KubeObject, link: &Broken) -> bool {
    let (file, index) = (
        source.file().unwrap_or_default(),
        source.index().unwrap_or(0),
    );
    let mut map = link.path.clone();
    map.pop();
    [link.path.to_string(), map.with("namespace").to_string()]
        .iter()
        .any(|field| warned.contains(&(file, index, field.as_str())))
}

type Place<'a> = (Option<&'a str>, Option<&'a str>, Option<usize>);

fn place(item: &KubeObject) -> Place<'_> {
    (item.package(), item.file(), item.index())
}

/// Which step changed each resource first, by the place of the resource.
#[derive(Default)]
struct Editors<'a> {
    /// The step that removed, renamed or moved it.
    of_identity: HashMap<Place<'a>, usize>,
    of_anything: HashMap<Place<'a>, usize>,
}

impl<'a> Editors<'a> {
    fn of(history: &'a History) -> Self {
        let mut editors = Self::default();
        for (record, before, after) in history.backwards() {
            let after: HashMap<_, _> = after.iter().map(|item| (place(item), item)).collect();
            for old in before {
                let new = after.get(&place(old));
                if new.is_none_or(|new| new.reference() != old.reference()) {
                    editors.of_identity.insert(place(old), record);
                } else if new != Some(&old) {
                    editors.of_anything.insert(place(old), record);
                }
            }
        }
        editors
    }

    fn of_link(&self, target: &'a KubeObject, source: &'a KubeObject) -> Option<usize> {
        [&self.of_identity, &self.of_anything]
            .into_iter()
            .find_map(|steps| steps.get(&place(target)).or(steps.get(&place(source))))
            .copied()
    }
}
