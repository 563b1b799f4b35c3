//! What a validator checks, and where it looks for policies.

use krm_core::host::flatten_lists;
use krm_core::{Context, KubeObject, Result};

/// The resources of a step, followed by those that its selectors leave out.
pub struct Items {
    all: Vec<KubeObject>,
    selected_count: usize,
}

impl Items {
    /// `selected` is the function's input. The rest comes from [`Context::unselected`].
    pub fn new(context: &Context, selected: &[KubeObject]) -> Result<Self> {
        let mut all = selected.to_vec();
        all.extend(flatten_lists(context.unselected().to_vec(), |_| true)?);
        Ok(Self {
            all,
            selected_count: selected.len(),
        })
    }

    /// Where policies, parameters, Namespaces and CRDs are found.
    pub fn all(&self) -> &[KubeObject] {
        &self.all
    }

    /// The resources to check. They are the start of [`all`](Self::all).
    pub fn selected(&self) -> &[KubeObject] {
        &self.all[..self.selected_count]
    }
}
