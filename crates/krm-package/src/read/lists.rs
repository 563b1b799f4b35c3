//! Files that hold a `List` or a typed list. Steps see the members, and the file stays a list.

use std::ops::Range;

use krm_core::{KubeObject, Result};

use super::File;

/// A document of a file, as it is written.
#[derive(Debug)]
pub(crate) struct Written {
    pub(super) object: KubeObject,
    /// The indexes of the file's resources that it holds.
    pub(super) indexes: Range<usize>,
    pub(super) is_open_list: bool,
}

/// A list with a name stays one item, as it does in kpt, so that it can be a step's config. So does
/// a list that is local config, since its members do not have that mark.
pub(super) fn can_open(object: &KubeObject) -> bool {
    object.is_list() && object.name().is_empty() && !object.is_local_config()
}

impl Written {
    /// Whether this is a list that a resource can be a member of.
    fn takes(&self, item: &KubeObject) -> bool {
        let member_kind = self.object.kind().strip_suffix("List");
        self.is_open_list && member_kind.is_some_and(|kind| kind.is_empty() || kind == item.kind())
    }
}

impl File {
    /// Whether its [items](Self::items) include the members of a list.
    pub fn has_open_lists(&self) -> bool {
        self.with_lists.is_some()
    }

    /// The file's documents as they were read.
    pub(crate) fn documents(&self) -> Vec<&KubeObject> {
        match &self.with_lists {
            Some(documents) => documents.iter().map(|document| &document.object).collect(),
            None => self.items.iter().collect(),
        }
    }

    /// The documents that hold these resources, each with the index of its document. `None` if the
    /// file has no list, so that each resource is a document.
    ///
    /// A list whose members are all gone goes too. A new resource joins a file that is one list, if
    /// its kind fits, and otherwise follows as a document of its own.
    pub(crate) fn close_lists(&self, items: &[&KubeObject]) -> Result<Option<Vec<KubeObject>>> {
        let Some(documents) = &self.with_lists else {
            return Ok(None);
        };
        let mut contents = vec![Vec::new(); documents.len()];
        let mut others = Vec::new();
        for &item in items {
            let index = item.index().unwrap_or(usize::MAX);
            let number = match documents[..] {
                [_] => 0,
                _ => documents.partition_point(|document| document.indexes.end <= index),
            };
            match documents.get(number) {
                Some(document) if document.takes(item) || !document.is_open_list => {
                    contents[number].push(item.clone());
                }
                _ => others.push(item.clone()),
            }
        }

        let mut closed = Vec::new();
        let mut add = |mut object: KubeObject, number| {
            let file = object.file().unwrap_or_default().to_owned();
            object.set_file(&file, number);
            closed.push(object);
        };
        for (number, (document, resources)) in documents.iter().zip(contents).enumerate() {
            if !document.is_open_list {
                resources.into_iter().for_each(|item| add(item, number));
            } else if !resources.is_empty() || document.indexes.is_empty() {
                let mut list = document.object.clone();
                list.set_list_members(resources)?;
                add(list, number);
            }
        }
        others
            .into_iter()
            .for_each(|item| add(item, documents.len()));
        Ok(Some(closed))
    }
}
