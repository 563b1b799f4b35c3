//! Generates Config Connector's Folders from a ResourceHierarchy.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - apiVersion: blueprints.cloud.google.com/v1alpha3
//!   kind: ResourceHierarchy
//!   metadata: {name: harbour}
//!   spec: {parentRef: {external: '123'}, config: [{Dev: [Team One]}]}
//! ";
//! let output = krm_sdk::run(&generate_folders::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("name: dev.team-one"));
//! ```

mod folders;
mod hierarchy;
mod leftovers;
mod locations;
mod placement;
mod tree;

use std::collections::HashMap;

use krm_sdk::{Code, Context, Function, KubeObject, ResourceList, Result, Results, Severity};

use crate::hierarchy::{Hierarchy, LATEST_VERSION, Version};
use crate::locations::Locations;
use crate::placement::Wanted;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(krm_sdk::docs!(), run).with_list_members();

fn run(context: &Context, list: &mut ResourceList) -> Result<()> {
    let mut generated = Vec::new();
    for object in &list.items {
        context.check_deadline()?;
        let Some(version) = Version::of(object) else {
            if object.kind() == "ResourceHierarchy" {
                let message = format!("this generates nothing; write `{LATEST_VERSION}`");
                list.results
                    .fault(Code::NearMiss, message)
                    .at(object, "apiVersion");
            }
            continue;
        };
        let hierarchy = Hierarchy { object, version };
        if version != Version::V1alpha3 {
            let message = format!(
                "ResourceHierarchy {} references an older Resource Hierarchy GroupVersion. \
                 Latest GroupVersion is {LATEST_VERSION}.",
                object.name()
            );
            list.results.info(message).about(object);
        }
        match folders::generate(context, hierarchy) {
            Ok(folders) => generated.extend(folders.into_iter().map(|folder| (hierarchy, folder))),
            Err(error) => _ = list.results.push(error),
        }
    }
    let folders = without_repeats(generated, &mut list.results);
    let locations = Locations::among(&list.items);
    let previous = placement::previous_positions(&list.items, &folders);
    // A hierarchy with a fault makes no Folders, so all of them would seem to have left it.
    if list
        .results
        .iter()
        .all(|result| result.severity == Severity::Info)
    {
        leftovers::report(list, &locations, &folders, &previous);
    }
    placement::put_all(&mut list.items, &locations, folders, previous)
}

/// Two hierarchies of one package may describe the same Folder, but only if they agree about it.
fn without_repeats(
    generated: Vec<(Hierarchy<'_>, KubeObject)>,
    results: &mut Results,
) -> Vec<Wanted> {
    let mut first_of = HashMap::new();
    let mut folders: Vec<Wanted> = Vec::new();
    for (hierarchy, folder) in generated {
        let key = (hierarchy.object.package(), folder.id());
        let &mut (first_maker, position) = first_of
            .entry(key)
            .or_insert((hierarchy.object.name(), folders.len()));
        if position == folders.len() {
            let hierarchy = hierarchy.object.clone();
            folders.push(Wanted { folder, hierarchy });
        } else if folders[position].folder != folder {
            let problem = format!(
                "and ResourceHierarchy {first_maker} describe the Folder `{}` differently; \
                 rename one of the two folders",
                folder.name()
            );
            results.push(hierarchy.error("spec.config", problem));
        }
    }
    folders
}
