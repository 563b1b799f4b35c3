//! Finding the images that a step was meant for, and has missed.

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
    let is_near = |image: &str| {
        let (found, short) = (Reference::of(image), wanted.short_name());
        found.name == own_name || found.short_name() == short || is_slip(short, found.short_name())
    };
    // An earlier render has done the work, and a later step may have renamed the image since.
    let later_names = later_names(own_name, items);
    let is_own_output = |image: &str| {
        let found = Reference::of(image);
        let has_own_name = step.new_name.is_empty()
            && (is_pattern(wanted.name) || found.short_name() == wanted.short_name());
        (has_own_name || later_names.contains(&found.name))
            && Reference::of(&step.apply_to(image)).version == found.version
    };
    if images.clone().any(|(_, _, image)| is_own_output(image)) {
        return;
    }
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

/// A name, and those that the steps which the items describe make of it in turn.
fn later_names<'a>(name: &'a str, items: &'a [KubeObject]) -> Vec<&'a str> {
    let mut configs = Vec::new();
    for item in items {
        let steps = item
            .at("pipeline.mutators")
            .into_iter()
            .flat_map(NodeRef::items);
        configs.extend(steps.filter_map(|step| step.get("configMap")));
        configs.extend(
            ["data", "image"]
                .into_iter()
                .filter_map(|key| item.root().get(key)),
        );
    }
    let mut names = vec![name];
    for config in configs {
        let text = |key| config.get(key).and_then(NodeRef::text);
        if text("name").is_some_and(|old| names.contains(&old)) {
            names.extend(text("newName"));
        }
    }
    names
}

/// Warns of an image that the step has passed over, though it is the step's image as Docker Hub spells it.
pub(crate) fn warn_of_other_spellings(
    step: &Image,
    items: &[KubeObject],
    sites: &[(usize, Path)],
    results: &mut Results,
) {
    let wanted = Reference::of(&step.name);
    for (position, site) in sites {
        let item = &items[*position];
        let found = Reference::of(
            item.follow(site)
                .and_then(NodeRef::text)
                .unwrap_or_default(),
        );
        if found.name != wanted.name
            && found.name != step.new_name
            && found.name_on_docker_hub() == wanted.name_on_docker_hub()
        {
            let message = format!(
                "this is the image `{}` too, but `name` does not match its spelling; write `name: ({}|{})` to change both",
                wanted.name, wanted.name, found.name
            );
            results
                .warning(message)
                .coded(Code::StaleName)
                .at(item, site);
        }
    }
}
