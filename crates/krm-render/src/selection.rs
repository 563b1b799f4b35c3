//! Which resources a step is sent, and which is its config.

use std::collections::HashMap;

use krm_sdk::kptfile::{self, ConfigRef};
use krm_sdk::{Error, KubeObject, Result};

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
    fn place(item: &KubeObject) -> (Option<&str>, Option<&str>, Option<usize>) {
        (item.package(), item.file(), item.index())
    }
    let mut by_place: HashMap<_, _> = outputs
        .iter()
        .enumerate()
        .rev()
        .map(|(position, output)| (place(output), position))
        .collect();
    let mut outputs: Vec<_> = outputs.iter().map(Some).collect();
    let in_place =
        items
            .iter()
            .zip(is_selected)
            .filter_map(|(item, is_selected)| match is_selected {
                true => outputs[by_place.remove(&place(item))?].take(),
                false => Some(item),
            });
    let in_place: Vec<_> = in_place.collect();
    in_place
        .into_iter()
        .chain(outputs.into_iter().flatten())
        .cloned()
        .collect()
}
