//! Resources that will not be written back to their files, such as those on stdin.

use krm_yaml::{Document, Input, NodeRef, Stream};

use super::find_impostors;
use crate::{Error, KubeObject, ResourceList, Result};

/// The resources of some texts, each placed in a file of its text's name. A lone `ResourceList` is
/// taken as it is.
pub fn loose_list(streams: Vec<(String, Stream)>) -> Result<ResourceList> {
    let impostors = streams
        .iter()
        .flat_map(|(_, stream)| find_impostors(stream));
    if let Some(error) = Error::of_all(impostors) {
        return Err(error);
    }
    let (is_lone, mut items) = (streams.len() == 1, Vec::new());
    for (name, stream) in streams {
        let documents = stream.documents().iter();
        match documents
            .filter(|each| !each.root().is_null())
            .collect::<Vec<_>>()[..]
        {
            [only] if is_lone && is_resource_list(only) => {
                return ResourceList::from_document(only.clone());
            }
            ref all if all.iter().copied().any(is_resource_list) => {
                return Err(Error::new(format!(
                    "{name} holds a ResourceList, so it must be the only input"
                )));
            }
            _ => {}
        }
        for (index, entry) in stream.into_entries().into_iter().enumerate() {
            for mut item in members_or_itself(KubeObject::from_entry(entry)?)? {
                if item.file().is_none() && item.index().is_none() {
                    item.set_file(&name, index);
                }
                items.push(item);
            }
        }
    }
    Ok(ResourceList::new(items))
}

/// `kubectl get` prints its resources in a `List`. One that is local config stays closed, since its
/// members do not have that mark.
fn members_or_itself(object: KubeObject) -> Result<Vec<KubeObject>> {
    let has_members = object.root().get("items").is_some_and(NodeRef::is_sequence);
    if object.kind() == "List" && has_members && !object.is_local_config() {
        return object.copy_as_new().list_members();
    }
    Ok(vec![object])
}

fn is_resource_list(document: &Document) -> bool {
    document.root().get("kind").and_then(NodeRef::as_str) == Some("ResourceList")
}

/// Results name the inputs, but their items leave without annotations that they did not come with.
pub fn forget_placement(list: &mut ResourceList, is_input: impl Fn(&str) -> bool) {
    for item in &mut list.items {
        if item.file().is_some_and(&is_input) {
            item.clear_placement();
        }
    }
}

impl ResourceList {
    /// Reads a `ResourceList`, or else any number of resources, as a function's `-` does.
    pub fn parse_any(name: &str, text: Vec<u8>) -> Result<Self> {
        let stream = Stream::parse(Input::named(name, text))?;
        let mut list = loose_list(vec![(name.to_owned(), stream)])?;
        forget_placement(&mut list, |file| file == name);
        Ok(list)
    }
}
