//! Telling what the steps of a run have broken, once none can repair it any more.

use std::rc::Rc;

use krm_core::{KubeObject, Need};
use krm_fields::audit::{Audit, Edit, Found};

use crate::job::Run;
use crate::pipeline::step::Step;

impl Run<'_> {
    /// `start` is all resources as they were read.
    pub(crate) fn audit(&mut self, start: &[KubeObject]) {
        for Found {
            edit, mut finding, ..
        } in self.audit_findings(start)
        {
            let Some(record) = edit.map(|edit| &self.records[self.set.edits[edit].record]) else {
                self.judge_and_report(finding, self.allowed, None);
                continue;
            };
            let (step, allowed) = (Rc::clone(&record.step), record.allowed);
            finding.message += &format!(" (after {})", describe(&step));
            self.judge_and_report(finding, allowed, Some(&step));
        }
    }

    fn audit_findings(&self, start: &[KubeObject]) -> Vec<Found> {
        let (mut edits, mut has_partial_steps) = (Vec::new(), false);
        for edit in &self.set.edits {
            let record = &self.records[edit.record];
            has_partial_steps |= !record.step.folder.is_empty();
            edits.push(Edit {
                before: &edit.before,
                after: &edit.after,
                shown: &record.results,
                held_back: &record.held_back,
                is_unchecked: record
                    .step
                    .built_in()
                    .is_none_or(|function| function.needs().contains(&Need::OwnProcess)),
            });
        }
        Audit {
            start,
            end: &self.set.items,
            edits: &edits,
            has_partial_steps,
        }
        .run()
    }
}

/// A pipeline can have two steps with one image, so the step's place in its Kptfile is given too.
fn describe(step: &Step) -> String {
    let name = step.name();
    match &step.reference.location {
        Some(place) => format!("the step `{name}` at {place}"),
        None => format!("the step `{name}`"),
    }
}
