//! The hooks that must not be applied along with a release.

use krm_sdk::generated::OwnPackage;
use krm_sdk::{Code, KubeObject, ResourceList, Results};

use crate::config::{Chart, Config, Ownership};
use crate::earlier;
use crate::owned::is_unowned;
use crate::resource::Resource;

/// Splits the resources into those to apply and those to leave out, and names the second in a result.
pub(crate) fn split(
    resources: Vec<Resource>,
    charts: &[Chart],
    results: &mut Results,
) -> (Vec<Resource>, Vec<Resource>) {
    let (wanted, left_out): (Vec<_>, Vec<_>) = resources.into_iter().partition(|resource| {
        events(&resource.object).is_none_or(|events| {
            !charts[resource.release].options.skip_hooks.0 && runs_on_deploying(events)
        })
    });
    for resource in &left_out {
        let Resource {
            object, template, ..
        } = resource;
        // A random name would change the Kptfile's status at every render.
        let name = if resource.has_random_name() {
            "with a random name"
        } else {
            object.name()
        };
        let (kind, events) = (object.kind(), events(object).unwrap_or_default());
        results.info(format!(
            "left out the {kind} {name} of {template}, a hook for `{events}`"
        ));
    }
    (wanted, left_out)
}

fn events(object: &KubeObject) -> Option<&str> {
    object.annotation("helm.sh/hook")
}

/// The other events are tests, deletion and rollback.
fn runs_on_deploying(events: &str) -> bool {
    let events = events.to_lowercase();
    events.contains("-install") || events.contains("-upgrade")
}

fn undoes_a_release(hook: &KubeObject) -> bool {
    let events = events(hook).unwrap_or_default().to_lowercase();
    !runs_on_deploying(&events) && (events.contains("-delete") || events.contains("-rollback"))
}

/// Deals with the left-out hooks that the package has without an owner, as an older release wrote them.
pub(crate) fn clear_earlier(config: &Config, list: &mut ResourceList, left_out: &[Resource]) {
    let ResourceList { items, results, .. } = list;
    let package = OwnPackage::of(&config.object, items);
    // A person who wants such a resource applied takes the annotation off.
    let is_unowned_hook = |item: &KubeObject| is_unowned(item, &package) && events(item).is_some();
    let found = earlier::find(items, &package, &Vec::from_iter(left_out), is_unowned_hook);
    let mut positions = Vec::from_iter(found.into_iter().flatten());
    positions.sort_unstable();
    for position in positions.into_iter().rev() {
        if config.ownership == Ownership::Take {
            let removed = items.remove(position);
            results.info(format!("removed {} {}", removed.kind(), removed.name()));
        } else if config.ownership == Ownership::Adopt && undoes_a_release(&items[position]) {
            let message = "helm runs this hook only to delete a release or roll it back, but it would \
                           be applied with the rest; delete it, or set `ownOutput: true` to have it \
                           removed, or `ownOutput: false` to keep it";
            results
                .error(message)
                .coded(Code::NotGenerated)
                .about(&items[position]);
        } else {
            let message = "this hook is no longer rendered, but would still be applied with the rest; \
                           delete it, or remove its annotation `helm.sh/hook` if you mean that";
            results
                .warning(message)
                .coded(Code::NoLongerGenerated)
                .about(&items[position]);
        }
    }
}
