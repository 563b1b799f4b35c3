//! Running the pipelines of a tree.

use krm_engine::Secrets;
use krm_sdk::{Error, KubeObject};

use crate::{Plan, Record, Runner, Step};

/// Is told how a render goes. `()` listens to nothing.
pub trait Observer {
    /// A package's pipeline is about to run.
    fn package(&mut self, _name: &str) {}

    /// A step is about to run.
    fn starting(&mut self, _step: &Step) {}

    /// A step has run on `before`, and left `after`.
    fn finished(&mut self, _record: &Record, _before: &[KubeObject], _after: &[KubeObject]) {}
}

impl Observer for () {}

/// The outcome of a render.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Rendered {
    /// The resources. After a failure, as they were before the step that failed.
    pub items: Vec<KubeObject>,
    /// The steps that ran, or could not.
    pub records: Vec<Record>,
    /// How many packages were reached.
    pub packages: usize,
    /// What ended it early.
    pub failure: Option<Error>,
}

impl From<Error> for Rendered {
    fn from(failure: Error) -> Self {
        Self {
            failure: Some(failure),
            ..Self::default()
        }
    }
}

impl Rendered {
    /// Runs one step on its own.
    pub fn by_step(step: &Step, mut items: Vec<KubeObject>, observer: &mut dyn Observer) -> Self {
        let mut rendered = Self::default();
        let mut secrets = Secrets::new();
        secrets.learn(&items);
        rendered.run_step(step, &mut items, &mut secrets, observer);
        Self { items, ..rendered }
    }

    fn run_step(
        &mut self,
        step: &Step,
        items: &mut Vec<KubeObject>,
        secrets: &mut Secrets,
        observer: &mut dyn Observer,
    ) -> bool {
        let stopped = step.stopped_by_condition(items, secrets);
        if !stopped
            .as_ref()
            .is_some_and(|record| record.is_condition_false)
        {
            observer.starting(step);
        }
        let before = items.clone();
        let record = stopped.unwrap_or_else(|| step.run_hiding(items, secrets));
        observer.finished(&record, &before, items);
        self.failure = record.failure().map(Error::new);
        self.records.push(record);
        self.failure.is_none()
    }
}

impl Plan<'_> {
    /// Runs every step, up to the first that fails. If one cannot run, none does.
    pub fn run(&self, items: Vec<KubeObject>, observer: &mut dyn Observer) -> Rendered {
        let mut steps = self.pipelines.iter().flat_map(|(_, steps)| steps);
        if let Some(step) = steps.find(|step| matches!(step.runner, Runner::Unavailable(_))) {
            return Rendered::by_step(step, items, observer);
        }
        let (mut rendered, mut pools) = (
            Rendered::default(),
            vec![Vec::new(); self.tree.packages.len()],
        );
        // A subpackage's steps are not sent its parent's Secrets, but may come across their values.
        let mut secrets = Secrets::new();
        secrets.learn(&items);
        self.hand_back(items, 0, &mut pools);
        for (package, steps) in &self.pipelines {
            rendered.packages += 1;
            if steps.is_empty() {
                continue;
            }
            observer.package(&self.tree.name_of(*package));
            let mut items = Vec::new();
            self.gather(*package, &mut pools, &mut items);
            let passed = steps
                .iter()
                .all(|step| rendered.run_step(step, &mut items, &mut secrets, observer));
            if self.is_breadth_first {
                self.hand_back(items, *package, &mut pools);
            } else {
                pools[*package] = items;
            }
            if !passed {
                break;
            }
        }
        self.gather(0, &mut pools, &mut rendered.items);
        rendered
    }

    fn hand_back(&self, items: Vec<KubeObject>, running: usize, pools: &mut [Vec<KubeObject>]) {
        items
            .into_iter()
            .for_each(|item| pools[self.tree.package_of(&item).unwrap_or(running)].push(item));
    }

    fn gather(&self, package: usize, pools: &mut [Vec<KubeObject>], items: &mut Vec<KubeObject>) {
        items.append(&mut pools[package]);
        self.tree.packages[package]
            .children
            .iter()
            .for_each(|&child| self.gather(child, pools, items));
    }
}
