//! Finding the steps that change their own output at every render.

use krm_sdk::{Finding, KubeObject, Severity};

use crate::compare::{differences, is_same};
use crate::{Observer, Plan, Record, Rendered, Step};

/// A step may read what a later one writes, so one more render can be needed for each such link.
const RENDERS: usize = 4;

/// More fields than these tell nothing new about one step.
const MAX_FIELDS: usize = 5;

/// A step that never settles.
pub(crate) struct Restless {
    pub(crate) step: Step,
    /// A warning at each field that keeps changing. There is at least one.
    pub(crate) findings: Vec<Finding>,
}

impl Restless {
    fn new(step: &Step, before: &[KubeObject], after: &[KubeObject]) -> Self {
        let name = step
            .written
            .name
            .as_ref()
            .map(|name| format!("{name}, "))
            .unwrap_or_default();
        let message = format!(
            "the step {name}\"{}\" never settles: each render changes its output again",
            step.function()
        );
        let warning = Finding::new(Severity::Warning, message);
        let mut findings = Vec::new();
        for difference in differences(before, after).into_iter().take(MAX_FIELDS) {
            findings
                .push_mut(warning.clone())
                .at(difference.item, difference.path);
        }
        // A step that only changes a comment has no field to name.
        if findings.is_empty() {
            findings.push(warning);
        }
        Self {
            step: step.clone(),
            findings,
        }
    }
}

#[derive(Default)]
struct Watch {
    /// The steps that changed something in the render.
    changing: Vec<Restless>,
    /// Those of them that do so again when they are run on their own output.
    changing_their_own: Vec<Restless>,
}

impl Observer for Watch {
    fn finished(
        &mut self,
        Record { step, .. }: &Record,
        before: &[KubeObject],
        after: &[KubeObject],
    ) {
        if is_same(before, after) {
            return;
        }
        self.changing.push(Restless::new(step, before, after));
        let again = Rendered::by_step(step, after.to_vec(), &mut ()).items;
        if !is_same(after, &again) {
            self.changing_their_own
                .push(Restless::new(step, after, &again));
        }
    }
}

impl Plan<'_> {
    /// The steps that keep changing their own output. There are none if further renders of these
    /// items soon change nothing.
    pub fn restless_steps(&self, items: Vec<KubeObject>) -> Vec<Step> {
        self.find_restless(items)
            .into_iter()
            .map(|restless| restless.step)
            .collect()
    }

    pub(crate) fn find_restless(&self, mut items: Vec<KubeObject>) -> Vec<Restless> {
        let mut watch = Watch::default();
        for render in 1..=RENDERS {
            let observer: &mut dyn Observer = if render == RENDERS {
                &mut watch
            } else {
                &mut ()
            };
            let next = self.run(items.clone(), observer);
            if next.failure.is_some() || is_same(&items, &next.items) {
                return Vec::new();
            }
            items = next.items;
        }
        if watch.changing_their_own.is_empty() {
            watch.changing
        } else {
            watch.changing_their_own
        }
    }
}
