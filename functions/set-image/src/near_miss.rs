//! Finding the image that a step was meant for, when it has matched none.

use krm_sdk::slips::is_slip;
use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Code, KubeObject, Results};

use crate::Image;
use crate::reference::Reference;

/// `sites` are all the images of the items, each with the position of its item.
pub(crate) fn report(
    step: &Image,
    items: &[KubeObject],
    sites: &[(usize, Path)],
    results: &mut Results,
) {
    let images = sites.iter().filter_map(|(position, site)| {
        let item = &items[*position];
        Some((item, site, item.follow(site).and_then(NodeRef::text)?))
    });
    let unescaped = step.name.replace(r"\.", ".");
    let wanted = Reference::of(&unescaped);
    let own_name = if step.new_name.is_empty() {
        wanted.name
    } else {
        &step.new_name
    };
    // An earlier render has done the work, so the step's old name is gone.
    let is_own_output = |image: &str| {
        let is_any_name = step.new_name.is_empty() && is_pattern(wanted.name);
        (is_any_name || Reference::of(image).name == own_name) && step.apply_to(image) == image
    };
    if images.clone().any(|(_, _, image)| is_own_output(image)) {
        return;
    }
    let is_near = |image: &str| {
        let (found, short) = (Reference::of(image), wanted.short_name());
        found.name == own_name || found.short_name() == short || is_slip(short, found.short_name())
    };
    if let Some((item, site, image)) = images.clone().find(|(_, _, image)| is_near(image)) {
        let message = format!(
            "`name: {}` matches no image, but this one is `{image}`; write `name: {}` if the step is meant for it",
            step.name,
            Reference::of(image).name
        );
        results.fault(Code::NearMiss, message).at(item, site);
    }
}

fn is_pattern(name: &str) -> bool {
    name.contains(['*', '+', '?', '(', '[', '|'])
}
