//! Reading the resources of each file.

use std::sync::Arc;

use krm_core::Code;
use krm_core::host::{explain_syntax_error, find_impostors};
use krm_core::yaml::Stream;
use krm_core::{Error, KubeObject, Result};

use super::budget::Budget;
use super::lists::{self, Written};
use super::{Package, Part};
use crate::input::{self, cannot_read};
use crate::parallel;
use crate::write::{is_resource, missing_identity};

pub(super) const ADVICE: &str = "if the file holds no resources, list it in .krmignore";

/// A file of resources, as it was read.
#[derive(Debug)]
pub struct File {
    pub(crate) stream: Stream,
    /// The file's bytes, unless they are just the text of the stream.
    other_bytes: Option<Vec<u8>>,
    has_mark: bool,
    pub(super) items: Vec<KubeObject>,
    /// Its documents, if one of them is a list.
    pub(super) with_lists: Option<Vec<Written>>,
}

impl File {
    /// Its resources, by index. The members of a list stand in the place of that list.
    pub fn items(&self) -> &[KubeObject] {
        &self.items
    }

    /// Its text, as it would be written in UTF-8.
    pub fn text(&self) -> String {
        let mark = if self.has_mark { input::MARK } else { "" };
        [mark, self.stream.source_text()].concat()
    }

    /// What was on the disk.
    pub(crate) fn bytes(&self) -> &[u8] {
        self.other_bytes
            .as_deref()
            .unwrap_or(self.stream.source_text().as_bytes())
    }
}

/// Whether it is one of the `._NAME` files in which macOS keeps attributes on other systems' disks.
pub(super) fn is_apple_double(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0, 5, 0x16, 7])
}

impl Package {
    /// Reads every listed file. A file with a fault is left out, so that one run can report all.
    pub(super) fn read_files(mut self) -> Result<Self> {
        let parts = self.parts.iter();
        let listed: Vec<_> = parts
            .flat_map(|part| part.files.iter().map(move |path| (path, part)))
            .collect();
        let budget = Budget::for_a_render()?;
        let outcomes = parallel::map(&listed, |(path, part)| self.read_file(path, part, &budget));
        budget.check().map_err(|error| {
            error.context(format_args!("cannot read all of {}", self.root.display()))
        })?;
        for ((path, _), outcome) in listed.into_iter().zip(outcomes) {
            match outcome {
                Ok(file) => self.files.extend(file.map(|file| (path.clone(), file))),
                Err(fault) => self.faults.push(fault),
            }
        }
        for part in &mut self.parts {
            part.files.retain(|path| self.files.contains_key(path));
        }
        Ok(self)
    }

    /// `None` for a file that is passed over.
    fn read_file(&self, path: &str, part: &Part, budget: &Budget) -> Result<Option<File>> {
        // Past a limit the run fails as a whole, so no more memory is spent on it.
        if budget.check().is_err() {
            return Ok(None);
        }
        let (on_disk, shown) = (self.root.join(path), self.shown(path));
        let bytes = input::read_file(&on_disk).map_err(|error| cannot_read(&shown, error))?;
        if is_apple_double(&bytes) {
            return Ok(None);
        }
        let has_mark = bytes.starts_with(input::MARK.as_bytes());
        let (text, other_bytes) = match input::respelled(&bytes) {
            Some(text) => (text, Some(bytes)),
            None if has_mark => (bytes.clone(), Some(bytes)),
            None => (bytes, None),
        };
        let Ok(parsed) = budget.parse(Some(&shown), text) else {
            return Ok(None);
        };
        let stream = parsed.map_err(|error| {
            // The parser has taken the bytes, and a fault is rare enough to read them again.
            let bytes = input::read_file(&on_disk).unwrap_or_default();
            explain_syntax_error(&error, &input::text(&bytes).unwrap_or_default())
        })?;
        if let Some(impostor) = find_impostors(&stream).next() {
            let is_placeholder = impostor.finding().code == Some(Code::Placeholder);
            return Err(if is_placeholder {
                impostor.note(ADVICE)
            } else {
                impostor
            });
        }
        let own_path = path[part.folder.len()..].trim_start_matches('/');
        let file =
            File::of(stream, own_path, part).map_err(|error| not_a_resource(error, own_path))?;
        Ok(Some(File {
            other_bytes,
            has_mark,
            ..file
        }))
    }
}

pub(super) fn not_a_resource(error: Error, path: &str) -> Error {
    error.with_code(Code::NotAResource).reword(|fault| {
        format!("input resource list must contain only KRM resources: {path}: {fault}; {ADVICE}")
    })
}

impl File {
    pub(super) fn of(stream: Stream, path: &str, part: &Part) -> Result<Self> {
        let path = Arc::from(path);
        let (mut items, mut documents) = (Vec::new(), Vec::new());
        for document in stream.documents().iter().filter(is_resource) {
            let object = KubeObject::from_entry(document.entry().clone()).map_err(|_| {
                Error::in_text(&document.root().mismatch("a map"))
                    .reword(|_| "resource must be a map".into())
            })?;
            let start = items.len();
            let object = placed(object, &path, start, part)?;
            let is_open_list = lists::can_open(&object);
            if is_open_list {
                for member in object.list_members()? {
                    items.push(placed(member, &path, items.len(), part)?);
                }
            } else {
                items.push(object.clone());
            }
            documents.push(Written {
                object,
                indexes: start..items.len(),
                is_open_list,
            });
        }
        let has_lists = documents.iter().any(|document| document.is_open_list);
        Ok(Self {
            stream,
            other_bytes: None,
            has_mark: false,
            items,
            with_lists: has_lists.then_some(documents),
        })
    }
}

fn placed(mut item: KubeObject, file: &Arc<str>, index: usize, part: &Part) -> Result<KubeObject> {
    // Another tool has left these. What counts is where the resource really is.
    if item.has_host_annotations() {
        item = item.copy_as_new();
    }
    item.set_place(part.directory.clone(), Arc::clone(file), index);
    item.stamp();
    missing_identity(&item).map_or(Ok(item), Err)
}
