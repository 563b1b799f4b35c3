//! What a render does for generators: it ties each output to its step, removes what that step no longer
//! makes, and lets go of what a step has left behind.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use krm_core::annotations::GENERATED_BY;
use krm_core::host::generated::{Claim, function_in, hand_over, step_key};
use krm_core::{Code, Finding, KubeObject, Results, Severity};
use krm_package::{Maker, Occasion, Package};

use super::plan::Plan;
use super::step::Step;
use super::unclaimed::{Succession, Unclaimed};
use crate::job::Run;

/// Starts the key of a step that belongs to a package above the resource's own.
const ABOVE: &str = "../";

impl Run<'_> {
    /// Looks at the output of a step that passed, before the working set takes it.
    pub(super) fn follow_generated(
        &mut self,
        (package, plan): (&Package, &Plan),
        step: &Rc<Step>,
        before: &[KubeObject],
        output: &mut Vec<KubeObject>,
        results: &mut Results,
    ) {
        if package.root().is_none() {
            return self.hand_over_to_a_pipe(step, before, output, results);
        }
        let mut has_claims = output.iter().any(Claim::is_on);
        let may_have_marked =
            step.built_in().is_none() || output.len() > before.len() || !self.ledger.is_empty();
        if !has_claims && may_have_marked {
            has_claims = claim_marked(before, output);
        }
        if !has_claims && self.ledger.is_empty() {
            return;
        }
        let config = step.config_among(before).ok().flatten();
        let maker = Maker {
            config: config.as_ref(),
            key_for: &|item| key_for(package, step, item),
        };
        self.ledger.observe(package, before, output, &maker);

        let unclaimed = self.unclaimed((package, plan), step, before, output);
        if unclaimed.is_empty() {
            return;
        }
        let mut stale = self.claim_remade(step, before, output, unclaimed);
        let claimed = output.clone();
        self.ledger.observe(package, &claimed, output, &maker);
        let succession = Succession {
            package,
            plan,
            step,
            config: config.as_ref(),
            has_claims,
        };
        succession.keep_its_own(&self.ledger, output, &mut stale);
        for Unclaimed { position, .. } in stale.into_iter().rev() {
            let item = output.remove(position);
            results
                .info("removed, since the step no longer generates it")
                .about(&item);
        }
    }

    /// Resources that are on no disk go on to a tool that may know nothing of records.
    fn hand_over_to_a_pipe(
        &mut self,
        step: &Step,
        before: &[KubeObject],
        output: &mut [KubeObject],
        results: &mut Results,
    ) {
        let config = step.config_among(before).ok().flatten();
        let findings = hand_over(output, config.as_ref(), false);
        results.extend(findings.unwrap_or_else(|error| vec![error.into()]));
        results.judge(self.allowed | step.allowed_with(config.as_ref()));
        self.set.secrets.hide_in_results(results);
    }

    /// Brings the records up to date. Returns whether the working set may be written.
    pub(crate) fn settle_generated(&mut self, package: &Package, plan: &Plan) -> bool {
        if self.ledger.is_empty() {
            return true;
        }
        // After a failure, a step that would have claimed a resource may not have run.
        let is_complete = self.failure.is_none();
        let has_lost_step = |item: &KubeObject, key: &str| {
            let is_out_of_sight = key.starts_with(ABOVE) && package.part_of(item) == Some(0);
            is_complete && !is_out_of_sight && !has_step(package, plan, item, key)
        };
        let occasion = match plan.pipelines.iter().any(|it| it.part.is_some()) {
            true => Occasion::Render {
                has_lost_step: &has_lost_step,
            },
            false => Occasion::OneFunction,
        };
        let items = Rc::make_mut(&mut self.set.items).as_mut_slice();
        let findings = match self.ledger.settle(items, occasion) {
            Ok(settled) => [settled.findings, notes(package, &settled.left_behind)].concat(),
            Err(error) => vec![error.into()],
        };
        let may_write = findings.iter().all(|it| it.severity != Severity::Error);
        for finding in findings {
            self.judge_and_report(finding, self.allowed, None);
        }
        may_write
    }
}

/// A function without the SDK claims a new resource by giving it the annotation. Returns whether one did.
fn claim_marked(before: &[KubeObject], output: &mut [KubeObject]) -> bool {
    let (mut marks, mut has_claims) = (None, false);
    let (mut places, mut ids) = (None, None);
    for item in output {
        let Some(mark) = item.annotation(GENERATED_BY) else {
            continue;
        };
        let marks: &HashSet<_> = marks.get_or_insert_with(|| {
            before
                .iter()
                .filter_map(|it| it.annotation(GENERATED_BY))
                .collect()
        });
        if marks.contains(mark) {
            continue;
        }
        // A step that only annotates a person's resource has not made it.
        let places: &HashSet<_> =
            places.get_or_insert_with(|| before.iter().map(KubeObject::place).collect());
        let ids: &HashSet<_> =
            ids.get_or_insert_with(|| before.iter().map(KubeObject::id).collect());
        if !places.contains(&item.place()) && !ids.contains(&item.id()) {
            Claim::Made.put_on(item);
            has_claims = true;
        }
    }
    has_claims
}

/// How the record of `item` names a step. A step of no Kptfile, or of a package beside, has no key.
pub(super) fn key_for(package: &Package, step: &Step, item: &KubeObject) -> Option<String> {
    let (kptfile, field) = step.place.as_ref()?;
    let path = package.path_of(item);
    let holds_it = |folder: &str| Path::new(&path).starts_with(folder);
    if !holds_it(&step.folder) {
        return None;
    }
    let mut folders = package.parts().iter().map(|part| &part.folder);
    let is_above = folders.any(|folder| folder.len() > step.folder.len() && holds_it(folder));
    // An image and a program of one name are one function.
    let command = step.reference.function.split_whitespace().next()?;
    let function = command.rsplit('/').next()?.split([':', '@']).next()?;
    let key = step_key(function, kptfile.follow(field)?);
    Some(if is_above {
        format!("{ABOVE}{key}")
    } else {
        key
    })
}

pub(super) fn has_step(package: &Package, plan: &Plan, item: &KubeObject, key: &str) -> bool {
    plan.steps()
        .any(|step| key_for(package, step, item).as_deref() == Some(key))
}

/// One note for each function that has left resources behind.
fn notes(package: &Package, left_behind: &[(String, KubeObject)]) -> Vec<Finding> {
    let mut by_function = BTreeMap::<_, Vec<_>>::new();
    for (key, item) in left_behind {
        let function = function_in(key).trim_start_matches(ABOVE);
        by_function
            .entry(function)
            .or_default()
            .push(package.path_of(item));
    }
    let mut notes = Vec::new();
    for (function, mut files) in by_function {
        files.dedup();
        let message = format!(
            "a step of {function} was taken out, so what it generated stays as ordinary files: {}",
            files.join(", ")
        );
        notes
            .push_mut(Finding::new(Severity::Info, message))
            .coded(Code::NoLongerGenerated);
    }
    notes
}
