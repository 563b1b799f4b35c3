//! Generates Config Connector's Services from a ProjectServiceSet.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - apiVersion: blueprints.cloud.google.com/v1alpha1
//!   kind: ProjectServiceSet
//!   metadata: {name: harbour}
//!   spec: {services: [compute.googleapis.com]}
//! ";
//! let output = krm_sdk::run(&enable_gcp_services::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("name: harbour-compute"));
//! ```

mod placement;
mod set;

use std::collections::{BTreeSet, HashMap, HashSet};

use krm_fields::typos::report_unknown_keys;
use krm_sdk::annotations::LOCAL_CONFIG;
use krm_sdk::{Code, Context, Error, Function, KubeObject, ResourceList, Result};

use crate::set::{OWNER, Service};

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(krm_sdk::docs!(), run).with_list_members();

fn run(context: &Context, list: &mut ResourceList) -> Result<()> {
    let (mut owners, mut services, mut errors) = (HashSet::new(), Vec::new(), Vec::new());
    for item in &list.items {
        context.check_deadline()?;
        if set::is_set(item) {
            owners.insert(set::owner_reference(item));
            let known = ["projectID", "services"];
            report_unknown_keys(item, &"spec".into(), &known, &mut list.results);
            match set::services(context, item) {
                Ok(made) => services.extend(made),
                Err(error) => errors.push(error),
            }
        } else if item.kind() == set::KIND {
            let message = format!("this generates nothing; write `{}`", set::API_VERSION);
            list.results
                .fault(Code::NearMiss, message)
                .at(item, "apiVersion");
        }
    }
    let is_owned = |item: &KubeObject| {
        let owner = item.annotation(OWNER);
        !set::is_set(item)
            && owner.is_some_and(|owner| {
                owners.contains(owner) || placement::has_lost_its_set(item, &services)
            })
    };
    let owned: BTreeSet<_> = (0..list.items.len())
        .filter(|&at| is_owned(&list.items[at]))
        .collect();
    let others = (0..list.items.len())
        .filter(|at| !owned.contains(at))
        .map(|at| &list.items[at]);
    errors.extend(clashes(others, &services));
    if !errors.is_empty() {
        for error in errors {
            list.results.push(error.context("failed to add services"));
        }
        return Ok(());
    }

    for item in list.items.iter_mut().filter(|item| set::is_set(item)) {
        item.set_annotation(LOCAL_CONFIG, "true")?;
    }
    placement::replace_owned(list, owned, services)?;
    list.results.sort();
    Ok(())
}

/// An error for each Service whose identity another resource of its package has too.
fn clashes<'a>(
    others: impl Iterator<Item = &'a KubeObject>,
    services: &'a [Service],
) -> Vec<Error> {
    let mut holders: HashMap<_, _> = others
        .filter(|item| item.is(set::SERVICE_GROUP, "Service") && !item.is_local_config())
        .map(|item| ((item.package(), item.id()), item))
        .collect();
    let mut errors = Vec::new();
    for Service { object, set, .. } in services {
        if let Some(holder) = holders.insert((object.package(), object.id()), object) {
            let remedy = match (holder.file(), holder.annotation(OWNER)) {
                (Some(file), _) => format!("is in {file} already; remove it there or from the set"),
                (None, Some(owner)) => format!("also comes from {owner}; rename one of the sets"),
                (None, None) => "exists already; remove it, or take it out of the set".to_owned(),
            };
            let message = format!("the Service `{}` {remedy}", object.name());
            errors.push(Error::new(message).at(set, "spec.services"));
        }
    }
    errors
}
