//! One run: evaluating the program, and putting what it desires among the items.

use std::collections::HashMap;

use hcl_compose::{Fatal, Outcome};
use hcl_lang::Value;
use krm_sdk::generated::Outputs;
use krm_sdk::{Context, Error, KubeObject, ResourceList, Result};

use crate::config::{RenderHcl, value_of};
use crate::item::{file_of, item};
use crate::report;

pub(crate) fn run(context: &Context, list: &mut ResourceList) -> Result<()> {
    let (settings, config) = RenderHcl::read(context, &mut list.results)?;
    let in_source = |error: Error| error.at(config, "source");
    let fatal = |fatal: Fatal| in_source(Error::new(fatal.to_string()));
    if settings.has_stray_text() {
        return Err(in_source(Error::new("`source` has text before its first `-- NAME --` line; give that a name")));
    }
    let program = settings.program().map_err(fatal)?;

    // No name has a colon, so no other generator's config can claim these.
    let mut outputs = Outputs::of(&format!("render-hcl:{}", config.name()), &list.items, |_| true);
    // If the program saw its last outputs, a second run could change something.
    let inputs = list.items.iter().enumerate().filter(|(position, _)| !outputs.stale().contains(position));
    let inputs: Vec<&KubeObject> = inputs.map(|(_, item)| item).collect();
    let request = settings.request(config, &inputs, outputs.package())?;
    let composite = request.composite.resource.clone();
    let can_require = program.sources().contains("requirement");
    let candidates: Vec<Value> = inputs.iter().filter(|_| can_require).map(|item| value_of(item)).collect();
    let outcome = program.settle(request, &candidates, &|| context.check_deadline().is_err()).map_err(fatal)?;
    let desired = desired_items(&outcome, &composite, &inputs).map_err(in_source)?;
    report::warn(&program, &outcome, config, &mut list.results);

    for (name, item) in desired {
        let file = file_of(&item);
        let position = outputs.put(&mut list.items, name, item, &file)?;
        list.results.info(format!("rendered resource {name}")).about(&list.items[position]);
    }
    for earlier in outputs.stale().clone().into_iter().map(|position| &list.items[position]) {
        let (name, value) = (outputs.key_of(earlier).unwrap_or_default(), value_of(earlier));
        if outcome.deferred.iter().any(|deferral| program.withholds(deferral, name, &value)) {
            outputs.keep(name);
            list.results.info(format!("kept resource {name} as it was, since it is deferred")).about(earlier);
        }
    }
    for removed in outputs.remove_stale(&mut list.items) {
        list.results.info(format!("removed {} {}", removed.kind(), removed.name()));
    }
    Ok(())
}

fn desired_items<'a>(
    outcome: &'a Outcome,
    composite: &Value,
    inputs: &[&KubeObject],
) -> Result<Vec<(&'a str, KubeObject)>> {
    let mut taken: HashMap<_, Option<&str>> = inputs.iter().map(|input| (input.id(), None)).collect();
    let items = outcome.resources.iter().map(|(name, desired)| {
        let item = item(name, &desired.body, composite).map_err(|error| error.context(format!("resource {name}")))?;
        let other = match taken.insert(item.id(), Some(name)) {
            None => return Ok((&**name, item)),
            Some(None) => "an item that this config did not generate".to_owned(),
            Some(Some(other)) => format!("resource {other}"),
        };
        Err(Error::new(format!("resource {name} is {}, and so is {other}; rename one", item.reference())))
    });
    items.collect()
}
