//! What a run has got wrong, whichever programs its steps ran.
//!
//! A later step may repair what an earlier one broke, so only the last list counts. For the same
//! reason a host holds back some of the faults that a function reports, and the audit decides on them.

mod links;
mod values;

use foldhash::HashSet;
use krm_core::host::Allowed;
use krm_core::{Code, Finding, KubeObject};

pub use self::links::{may_break_links, report_broken_links};
use crate::{duplicates, kptfiles};

/// The codes of the faults that a later step can repair. A host allows them while a step runs.
pub fn repairable() -> Allowed {
    Allowed::from_iter([Code::BrokenLink, Code::DuplicateResource])
}

/// Whether a step's result waits for the audit.
pub fn is_held_back(result: &Finding) -> bool {
    result
        .fault_code()
        .is_some_and(|code| repairable().has(code))
}

/// What one step did.
#[derive(Clone, Copy, Debug)]
pub struct Edit<'a> {
    /// The list that the step started from.
    pub before: &'a [KubeObject],
    /// The list that it left.
    pub after: &'a [KubeObject],
    /// Its results that were shown.
    pub shown: &'a [Finding],
    /// Its results that were [held back](is_held_back).
    pub held_back: &'a [Finding],
    /// Whether a script or an unknown program made it, which need not have checked what it wrote.
    pub is_unchecked: bool,
}

/// A whole run.
#[derive(Clone, Copy, Debug)]
pub struct Audit<'a> {
    /// All resources as they were read.
    pub start: &'a [KubeObject],
    /// All resources as they would be written.
    pub end: &'a [KubeObject],
    /// The steps that changed something, or that have results held back.
    pub edits: &'a [Edit<'a>],
    /// Whether some step saw only a subpackage, and so missed the links that cross its border.
    pub has_partial_steps: bool,
}

/// Something that the audit has found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Found {
    /// The position of the edit that caused it, if one did.
    pub edit: Option<usize>,
    /// A fault in it has not been [judged](Finding::judge) yet.
    pub finding: Finding,
}

impl Audit<'_> {
    /// The broken links, the duplicates, the bad values and the ruined Kptfiles, in the order of their steps.
    pub fn run(&self) -> Vec<Found> {
        let mut found = self.links();
        if !self.edits.is_empty() {
            found.extend(self.duplicates());
            found.extend(self.bad_values());
            found.extend(self.ruined_kptfiles());
        }
        found.sort_by_key(|each| each.edit);
        found
    }

    fn duplicates(&self) -> Vec<Found> {
        let rivals = duplicates::among(self.end)
            .into_iter()
            .filter(|each| each.differs);
        let mut lasting: HashSet<_> = rivals.map(|each| self.end[each.position].place()).collect();
        let mut found = Vec::new();
        let mut add = |edit, finding| found.push(Found { edit, finding });
        for (number, edit) in self.edits.iter().enumerate() {
            let own: Vec<_> = with_code(edit.held_back, Code::DuplicateResource).collect();
            if lasting.is_empty() && own.is_empty() {
                continue;
            }
            let has_own_words = !own.is_empty();
            let caused = duplicates::caused(edit.before, edit.after);
            // Only the function has looked inside a list that has a name.
            if caused.is_empty() {
                own.into_iter()
                    .for_each(|finding| add(Some(number), finding.clone()));
            }
            for (duplicate, finding) in caused {
                let mut shown = with_code(edit.shown, Code::DuplicateResource);
                if lasting.remove(&edit.after[duplicate.position].place())
                    && !shown.any(|it| it.message == finding.message)
                {
                    add(Some(number), finding);
                }
            }
            for (duplicate, finding) in duplicates::added(edit.before, edit.after) {
                if lasting.remove(&edit.after[duplicate.position].place()) && !has_own_words {
                    add(Some(number), finding);
                }
            }
        }
        if !lasting.is_empty() {
            for (duplicate, finding) in duplicates::caused(self.start, self.end) {
                if lasting.remove(&self.end[duplicate.position].place()) {
                    add(None, finding);
                }
            }
            for (duplicate, finding) in duplicates::added(self.start, self.end) {
                let [first, last] = [duplicate.first, duplicate.position].map(|at| &self.end[at]);
                // Two subpackages that generate one name may be meant for two clusters.
                if first.package() == last.package() && lasting.remove(&last.place()) {
                    add(None, finding);
                }
            }
        }
        found
    }

    fn ruined_kptfiles(&self) -> Vec<Found> {
        let mut refused = kptfiles::refused(self.end);
        if !refused.is_empty() {
            let earlier = kptfiles::refused(self.start);
            refused.retain(|(new, _)| earlier.iter().all(|(old, _)| old.place() != new.place()));
        }
        let found = refused.into_iter().map(|(_, error)| {
            let error = error.reword(|reason| {
                format!("the next render would refuse this Kptfile: {reason}; leave it out of the step that changed it")
            });
            Found { edit: None, finding: error.with_code(Code::InvalidKptfile).into() }
        });
        found.collect()
    }
}

fn with_code(results: &[Finding], code: Code) -> impl Iterator<Item = &Finding> {
    results
        .iter()
        .filter(move |result| result.code == Some(code))
}
