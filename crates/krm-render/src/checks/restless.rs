//! Finding the steps that change their own output at every render.

use std::rc::Rc;

use krm_core::kptfile::Stage;
use krm_core::{Finding, KubeObject, Severity};
use krm_package::Package;

use super::compare::{differences, is_same};
use crate::job::Run;
use crate::pipeline::plan::Plan;
use crate::pipeline::step::Step;
use crate::pipeline::working_set::Items;
use crate::{Code, Job};

/// A step may read what a later one writes, so one more render can be needed for each such link.
const RENDERS: usize = 4;
/// More fields than these tell nothing new about one step.
const MAX_FIELDS: usize = 5;

/// A step, with a list before and after it.
type Restless = (Rc<Step>, Items, Items);

impl Run<'_> {
    /// Warns of the steps that keep changing the rendered resources, so that no check can pass.
    pub(crate) fn check_that_steps_settle(&mut self, package: &Package, plan: &Plan) {
        let mut mutators = plan.clone();
        for pipeline in &mut mutators.pipelines {
            pipeline.steps.retain(|step| step.stage == Stage::Mutators);
        }
        // A program or a container may be slow, or do more than edit the list, so it runs only once.
        if mutators.steps().any(|step| step.built_in().is_none()) {
            return;
        }
        for (step, before, after) in self.restless_steps(package, &mutators) {
            for warning in warnings(&step, &before, &after) {
                self.report(Code::NeverSettles, &warning, Some(&step));
            }
        }
    }

    /// There are none if further renders soon change nothing.
    fn restless_steps(&mut self, package: &Package, plan: &Plan) -> Vec<Restless> {
        let (job, mut unheard) = (Job::new(self.job.options.clone()), drop);
        let mut trial = Run::new(&job, None, &mut unheard);
        (trial.set.items, trial.allowed) = (Rc::clone(&self.set.items), self.allowed);
        for _ in 0..RENDERS {
            let before = Rc::clone(&trial.set.items);
            trial.set.edits.clear();
            trial.run_steps(package, plan);
            if trial.failure.is_some() || is_same(&before, &trial.set.items) {
                return Vec::new();
            }
        }
        let (mut changing, mut changing_their_own) = (Vec::new(), Vec::new());
        for edit in trial
            .set
            .edits
            .iter()
            .filter(|edit| !is_same(&edit.before, &edit.after))
        {
            let step = &trial.records[edit.record].step;
            changing.push((
                Rc::clone(step),
                Rc::clone(&edit.before),
                Rc::clone(&edit.after),
            ));
            let (_, again) = step.run(&edit.after, self.allowed, &mut self.set.secrets);
            if let Some(again) = again.filter(|again| !is_same(&edit.after, again)) {
                changing_their_own.push((Rc::clone(step), Rc::clone(&edit.after), again.into()));
            }
        }
        if changing_their_own.is_empty() {
            changing
        } else {
            changing_their_own
        }
    }
}

/// A warning at each field that keeps changing. There is at least one.
fn warnings(step: &Step, before: &[KubeObject], after: &[KubeObject]) -> Vec<Finding> {
    let name = step.written.name.as_ref().map(|name| format!("{name}, "));
    let message = format!(
        "the step {}\"{}\" never settles: each render changes its output again",
        name.unwrap_or_default(),
        step.reference.function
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
    findings
}
