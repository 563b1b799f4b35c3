//! Which resources a step is sent, and which is its config.

use std::collections::HashMap;

use krm_core::kptfile::{self, ConfigRef};
use krm_core::{Error, KubeObject, Result};

/// Where a step's config comes from.
#[derive(Clone, Debug)]
pub(crate) enum Config {
    Fixed(Option<KubeObject>),
    /// The resource as it is on disk. Earlier steps may have changed it since.
    File(KubeObject),
    Reference(ConfigRef),
}

impl Config {
    /// The config as it is now, among the resources of the step's own package.
    pub(crate) fn find(
        &self,
        items: &[KubeObject],
        package: Option<&str>,
    ) -> Result<Option<KubeObject>> {
        let mut own = items.iter().filter(|item| item.package() == package);
        match self {
            Self::Fixed(config) => Ok(config.clone()),
            Self::File(on_disk) => {
                let current = own.find(|item| item.file() == on_disk.file());
                Ok(Some(current.unwrap_or(on_disk).clone()))
            }
            Self::Reference(reference) => {
                let found: Vec<_> = own.filter(|item| is_referenced(item, reference)).collect();
                match found[..] {
                    [only] => Ok(Some(only.clone())),
                    _ => Err(Error::new(format!(
                        "`configRef` must match one resource of the package, but {} are {} {}",
                        found.len(),
                        reference.kind,
                        reference.name
                    ))),
                }
            }
        }
    }
}

fn is_referenced(item: &KubeObject, reference: &ConfigRef) -> bool {
    item.kind() == reference.kind
        && item.name() == reference.name
        && reference
            .api_version
            .as_deref()
            .is_none_or(|wanted| wanted == item.api_version())
        && reference
            .namespace
            .as_deref()
            .is_none_or(|wanted| Some(wanted) == item.namespace())
}

/// Whether a step's `selectors` take a resource, and its `exclude` does not hold the resource back.
pub(crate) fn selects(step: &kptfile::Step, item: &KubeObject) -> bool {
    let kptfile::Step {
        selectors, exclude, ..
    } = step;
    (selectors.is_empty() || selectors.iter().any(|selector| selector.matches(item)))
        && !exclude
            .iter()
            .any(|selector| !selector.is_empty() && selector.matches(item))
}

/// An output that is still in its file takes the place of its input, and any other goes last.
pub(crate) fn put_back(
    items: &[KubeObject],
    is_selected: &[bool],
    outputs: &[KubeObject],
) -> Vec<KubeObject> {
    let numbered = outputs.iter().enumerate().rev();
    let mut by_place: HashMap<_, _> = numbered
        .map(|(position, output)| (output.place(), position))
        .collect();
    let mut outputs: Vec<_> = outputs.iter().map(Some).collect();
    let mut merged = Vec::with_capacity(items.len());
    for (item, is_selected) in items.iter().zip(is_selected) {
        if !is_selected {
            merged.push(item.clone());
        } else if let Some(position) = by_place.remove(&item.place()) {
            merged.extend(outputs[position].take().cloned());
        }
    }
    merged.extend(outputs.into_iter().flatten().cloned());
    merged
}
