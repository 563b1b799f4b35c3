//! What a run holds while its steps work.

use std::rc::Rc;

use krm_core::KubeObject;
use krm_core::secrets::Secrets;
use krm_package::Package;

/// One version of a list. Two versions share every resource that was not edited between them.
pub(crate) type Items = Rc<Vec<KubeObject>>;

#[derive(Default)]
pub(crate) struct WorkingSet {
    /// The resources that the running pipeline sees. Before and after the pipelines, that is all.
    pub(crate) items: Items,
    /// The other resources, by the part that they rest in.
    resting: Vec<Vec<KubeObject>>,
    /// Those of the whole run, since a step may come across a value whose Secret it was not sent.
    pub(crate) secrets: Secrets,
    /// The steps that changed something, in order.
    pub(crate) edits: Vec<Edit>,
}

pub(crate) struct Edit {
    /// The step's position among the records.
    pub(crate) record: usize,
    pub(crate) before: Items,
    pub(crate) after: Items,
}

impl WorkingSet {
    pub(crate) fn fill(&mut self, items: Vec<KubeObject>) {
        self.secrets.learn(&items);
        self.items = items.into();
    }

    /// Takes a step's output. It counts as an edit if it differs, or if `needs_audit`.
    pub(super) fn accept(&mut self, output: Vec<KubeObject>, record: usize, needs_audit: bool) {
        let mut pairs = output.iter().zip(self.items.iter());
        if !needs_audit
            && output.len() == self.items.len()
            && pairs.all(|(new, old)| new.is_same_version(old))
        {
            return;
        }
        let before = std::mem::replace(&mut self.items, output.into());
        self.edits.push(Edit {
            record,
            before,
            after: Rc::clone(&self.items),
        });
    }

    /// Sets the items aside, each in the part that `part_of` gives.
    pub(super) fn rest(&mut self, package: &Package, part_of: impl Fn(&KubeObject) -> usize) {
        if package.parts().len() > 1 {
            self.resting.resize_with(package.parts().len(), Vec::new);
            for item in Rc::unwrap_or_clone(std::mem::take(&mut self.items)) {
                self.resting[part_of(&item)].push(item);
            }
        }
    }

    /// Takes up the items of a part, and those of all parts below it.
    pub(super) fn gather(&mut self, package: &Package, part: usize) {
        if let Some(resting) = self.resting.get_mut(part) {
            Rc::make_mut(&mut self.items).append(resting);
            for &child in &package.parts()[part].children {
                self.gather(package, child);
            }
        }
    }
}
