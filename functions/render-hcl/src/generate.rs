//! One run: evaluating the program, and putting what it desires among the items.

use std::collections::{BTreeMap, HashMap};

use hcl_compose::{Fatal, Outcome, Program};
use hcl_lang::Value;
use krm_sdk::generated::{Outputs, OwnPackage};
use krm_sdk::{Context, Error, KubeObject, ResourceList, Result};

use crate::config::{RenderHcl, value_of};
use crate::item::{file_of, item, quote_bool_words};
use crate::{ownership, report};

pub(crate) fn run(context: &Context, list: &mut ResourceList) -> Result<()> {
    let (settings, config) = RenderHcl::read(context, &mut list.results)?;
    let in_source = |error: Error| error.at(config, "source");
    let fatal = |fatal: Fatal| report::fatal(&fatal, config);
    if settings.has_stray_text() {
        return Err(in_source(Error::new(
            "`source` has text before its first `-- NAME --` line; give that a name",
        )));
    }
    let program = settings.program().map_err(fatal)?;
    let earlier = ownership::outputs(config, &list.items);
    ownership::check(config, &list.items, &earlier)?;
    let (package, renamed) = (
        earlier.package(),
        ownership::under_earlier_name(config, &list.items, earlier.package()),
    );

    // If the program saw its last outputs, a second run could change something.
    let is_input = |position: &usize| {
        !earlier.stale().contains(position) && renamed.binary_search(position).is_err()
    };
    let inputs: Vec<&KubeObject> = (0..list.items.len())
        .filter(is_input)
        .map(|at| &list.items[at])
        .collect();
    let request = settings.request(config, &inputs, package)?;
    let composite = request.composite.resource.clone();
    let can_require = program.sources().contains("requirement");
    let candidates = inputs
        .iter()
        .filter(|_| can_require)
        .map(|item| context.check_deadline().map(|()| value_of(item)))
        .collect::<Result<Vec<Value>>>()?;
    let settled = program.settle(request, &candidates, &|| context.check_deadline().is_err());
    // A run that the deadline stopped is reported as that, and not as a fault of the source.
    context.check_deadline()?;
    let outcome = settled.map_err(fatal)?;
    report::tell(&program, &outcome, config, &mut list.results);
    // What a config made under an earlier name is taken over, so it is in nobody's way.
    let others: Vec<&KubeObject> = (0..list.items.len())
        .filter(|at| is_input(at) && !earlier.is_orphan(*at))
        .map(|at| &list.items[at])
        .collect();
    let desired = desired_items(context, &outcome, &composite, &others, package);
    context.check_deadline()?;
    let desired = desired.map_err(in_source)?;

    ownership::follow_renames(config, &mut list.items, &renamed, &desired)?;
    let mut outputs = ownership::outputs(config, &list.items);
    for (name, item) in desired {
        context.check_deadline()?;
        let file = file_of(&item);
        let position = outputs.put(&mut list.items, name, item, &file)?;
        quote_bool_words(&mut list.items[position])?;
        list.results
            .info(format!("rendered resource {name}"))
            .about(&list.items[position]);
    }
    keep_deferred(context, &program, &outcome, &mut outputs, list)?;
    for removed in outputs.remove_stale(&mut list.items) {
        list.results
            .info(format!("removed {} {}", removed.kind(), removed.name()));
    }
    Ok(())
}

/// A block that cannot be evaluated never removes what it generated before.
fn keep_deferred(
    context: &Context,
    program: &Program,
    outcome: &Outcome,
    outputs: &mut Outputs,
    list: &mut ResourceList,
) -> Result<()> {
    let withheld = program.withheld(&outcome.deferred);
    // Any condition may be false for want of that requirement's answer.
    let keeps_all = withheld.has_requirement();
    for earlier in outputs
        .stale()
        .clone()
        .into_iter()
        .map(|position| &list.items[position])
    {
        context.check_deadline()?;
        let name = outputs.key_of(earlier).unwrap_or_default();
        if keeps_all || withheld.cause(name, &value_of(earlier)).is_some() {
            outputs.keep(name);
            list.results
                .info(format!(
                    "kept resource {name} as it was, since it is deferred"
                ))
                .about(earlier);
        }
    }
    Ok(())
}

fn desired_items<'a>(
    context: &Context,
    outcome: &'a Outcome,
    composite: &Value,
    inputs: &[&KubeObject],
    package: &OwnPackage,
) -> Result<BTreeMap<&'a str, KubeObject>> {
    let others: HashMap<_, _> = inputs
        .iter()
        .filter(|own| package.has(own))
        .map(|own| (own.id(), *own))
        .collect();
    let mut names = HashMap::new();
    let items = outcome.resources.iter().map(|(name, desired)| {
        context.check_deadline()?;
        let item = item(name, &desired.body, composite, package);
        let item = item.map_err(|error| error.context(format!("resource {name}")))?;
        let clash = match (others.get(&item.id()), names.insert(item.id(), name)) {
            (None, None) => return Ok((&**name, item)),
            (Some(other), _) => format!(
                "{}, which this config did not generate",
                ownership::place_of(other)
            ),
            (_, Some(other)) => format!("resource {other}, {}", item.reference()),
        };
        Err(Error::new(format!(
            "resource {name} has the identity of {clash}; rename one"
        )))
    });
    items.collect()
}
