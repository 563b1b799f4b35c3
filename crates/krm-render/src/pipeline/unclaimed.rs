//! The generated resources that may be a step's, and that it has said nothing about.
//!
//! Silence proves nothing: a script makes no claims, and a generator may add only what is missing.
//! So the step runs once more without them, to show what it would make from nothing.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use krm_core::KubeObject;
use krm_core::annotations::GENERATED_BY;
use krm_core::host::generated::{Claim, function_in};
use krm_package::{Ledger, Package};

use super::generators::{has_step, key_for};
use super::plan::Plan;
use super::step::Step;
use crate::job::Run;

pub(super) struct Unclaimed {
    /// Where it is in the step's output.
    pub(super) position: usize,
    tie: Tie,
}

/// Why a resource may be the step's.
#[derive(PartialEq, Eq)]
enum Tie {
    /// Its record names the step.
    Recorded,
    /// Its record names a step of the same function that is gone, and this step is new. Any edit of
    /// a step gives it another key.
    Successor { old_key: String, new_key: String },
    /// It has a generator's annotation but no step, and this step has changed it.
    Rewritten,
}

impl Run<'_> {
    pub(super) fn unclaimed(
        &self,
        (package, plan): (&Package, &Plan),
        step: &Step,
        before: &[KubeObject],
        output: &[KubeObject],
    ) -> Vec<Unclaimed> {
        let established = self.ledger.established_steps();
        let mut marked = HashMap::<_, Vec<_>>::new();
        for item in before {
            if let Some(mark) = item.annotation(GENERATED_BY) {
                marked.entry(mark).or_default().push(item);
            }
        }
        let is_rewritten = |item: &KubeObject| {
            let is_same =
                |old: &&KubeObject| old.stamp_number() == item.stamp_number() || *old == item;
            item.annotation(GENERATED_BY)
                .is_some_and(|mark| !marked.get(mark).is_some_and(|old| old.iter().any(is_same)))
        };
        let tie_of = |item: &KubeObject| {
            let Some(old_key) = self.ledger.awaited_step(item) else {
                let is_tied = !self.ledger.is_claimed(item)
                    && is_rewritten(item)
                    && key_for(package, step, item).is_some();
                return is_tied.then_some(Tie::Rewritten);
            };
            let new_key = key_for(package, step, item)?;
            if new_key == old_key {
                return Some(Tie::Recorded);
            }
            let may_succeed =
                function_in(&new_key) == function_in(old_key) && !established.contains(&*new_key);
            if !may_succeed && !is_rewritten(item) || has_step(package, plan, item, old_key) {
                return None;
            }
            let old_key = old_key.to_owned();
            Some(match may_succeed {
                true => Tie::Successor { old_key, new_key },
                false => Tie::Rewritten,
            })
        };
        let mut unclaimed = Vec::new();
        for (position, item) in output.iter().enumerate() {
            if let Some(tie) = tie_of(item).filter(|_| step.selects(item)) {
                unclaimed.push(Unclaimed { position, tie });
            }
        }
        unclaimed
    }

    /// Runs the step again, and claims those of the `unclaimed` that it still makes. Returns the others.
    pub(super) fn claim_remade(
        &mut self,
        step: &Rc<Step>,
        before: &[KubeObject],
        output: &mut [KubeObject],
        unclaimed: Vec<Unclaimed>,
    ) -> Vec<Unclaimed> {
        let places: HashSet<_> = unclaimed
            .iter()
            .map(|it| output[it.position].place())
            .collect();
        let without = |items: &[KubeObject]| -> Vec<KubeObject> {
            let others = items.iter().filter(|item| !places.contains(&item.place()));
            others.cloned().collect()
        };
        let (input, others) = (without(before), without(output));
        let (_, again) = step.run(&input, self.allowed, &mut self.set.secrets);
        let known: HashSet<_> = others.iter().map(KubeObject::id).collect();
        let mut remade = HashMap::<_, Vec<&KubeObject>>::new();
        for item in again.iter().flatten() {
            if !known.contains(&item.id()) {
                let likeness = (item.kind().to_owned(), mark_of(item));
                remade.entry(likeness).or_default().push(item);
            }
        }

        let mut stale = Vec::new();
        for each in unclaimed {
            let (item, is_recorded) = (&mut output[each.position], each.tie == Tie::Recorded);
            let alike = remade.get(&(item.kind().to_owned(), mark_of(item)));
            let unmarked = remade.get(&(item.kind().to_owned(), None));
            match alike.or(unmarked.filter(|_| is_recorded)) {
                Some(alike) if alike.contains(&&*item) => Claim::Made.put_on(item),
                Some(_) => Claim::Kept.put_on(item),
                None if again.is_some() => stale.push(each),
                None if is_recorded => Claim::Kept.put_on(item),
                None => {}
            }
        }
        stale
    }
}

fn mark_of(item: &KubeObject) -> Option<String> {
    item.annotation(GENERATED_BY).map(str::to_owned)
}

/// Tells a step that was edited from one that was added while another was taken out.
pub(super) struct Succession<'a> {
    pub(super) package: &'a Package,
    pub(super) plan: &'a Plan,
    pub(super) step: &'a Rc<Step>,
    pub(super) config: Option<&'a KubeObject>,
    /// Whether the step has generated anything.
    pub(super) has_claims: bool,
}

impl Succession<'_> {
    /// Keeps those of the `stale` that are the step's to remove.
    pub(super) fn keep_its_own(
        &self,
        ledger: &Ledger,
        output: &[KubeObject],
        stale: &mut Vec<Unclaimed>,
    ) {
        let (successions, established) = (ledger.successions(), ledger.established_steps());
        let other_configs = self.other_configs(output);
        stale.retain(|each| {
            let Tie::Successor { old_key, new_key } = &each.tie else {
                return each.tie == Tie::Recorded;
            };
            if successions.iter().any(|&(_, new)| new == new_key) {
                return successions.contains(&(old_key.as_str(), new_key.as_str()));
            }
            // Every output has a new name. This is the old step only if nothing speaks for another.
            let item = &output[each.position];
            let has_its_config = config_name(item)
                .is_some_and(|name| other_configs.contains(&(item.package(), name)));
            self.has_claims
                && !has_its_config
                && !self.new_step_follows(item, old_key, &established)
        });
    }

    /// The package and the name of each other resource of the config's kind.
    fn other_configs<'i>(&self, items: &'i [KubeObject]) -> HashSet<(Option<&'i str>, &'i str)> {
        let is_other = |item: &&KubeObject| {
            self.config
                .is_some_and(|config| item.kind() == config.kind() && item.name() != config.name())
        };
        let others = items.iter().filter(is_other);
        others.map(|item| (item.package(), item.name())).collect()
    }

    fn new_step_follows(
        &self,
        item: &KubeObject,
        old_key: &str,
        established: &HashSet<&str>,
    ) -> bool {
        let from_here = self
            .plan
            .steps()
            .skip_while(|it| !Rc::ptr_eq(it, self.step));
        let mut keys = from_here
            .skip(1)
            .filter_map(|step| key_for(self.package, step, item));
        keys.any(|key| function_in(&key) == function_in(old_key) && !established.contains(&*key))
    }
}

/// The name of the config that made an item, from a mark such as `helm:web/...`.
fn config_name(item: &KubeObject) -> Option<&str> {
    let (owner, _) = item.annotation(GENERATED_BY)?.split_once('/')?;
    Some(owner.split_once(':').map_or(owner, |(_, name)| name))
}
