//! Reading the resources of each file.

use std::convert::Infallible;

use krm_sdk::host::{Budget, Impostor, explain_syntax_error, find_impostors};
use krm_sdk::yaml::Stream;
use krm_sdk::{Error, KubeObject, Result, annotations, input};

use super::lists::{self, Written};
use super::{Package, Tree};
use crate::placement::missing_identity;
use crate::{Code, parallel};

/// The start of the `._NAME` files in which macOS keeps attributes on other systems' disks.
const APPLE_DOUBLE: &[u8] = &[0, 5, 0x16, 7];

const ADVICE: &str = "if the file holds no resources, list it in .krmignore";

#[derive(Debug)]
pub(crate) struct File {
    pub(crate) stream: Stream,
    pub(crate) has_bom: bool,
    /// Its resources, by index. The members of a list stand in the place of that list.
    pub(crate) items: Vec<KubeObject>,
    /// Its documents, if one of them is a list.
    pub(super) with_lists: Option<Vec<Written>>,
}

impl File {
    pub(crate) fn text(&self) -> String {
        let bom = if self.has_bom { "\u{feff}" } else { "" };
        [bom, self.stream.source_text()].concat()
    }
}

/// Why a file cannot be part of a render.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) code: Code,
    pub(crate) error: Error,
}

impl Fault {
    fn new(code: Code, error: Error) -> Self {
        Self { code, error }
    }
}

impl Tree {
    pub(crate) fn read_bytes(&self, path: &str) -> Result<Vec<u8>> {
        input::read_file(self.root.join(path)).map_err(|error| {
            Error::from(error).context(format_args!("cannot read {}", self.shown(path)))
        })
    }

    /// Reads every listed file. A file with a fault is left out, so that one run can report all.
    pub(super) fn read_files(&mut self) -> Result<Vec<Fault>> {
        let packages = self.packages.iter();
        let listed: Vec<_> = packages
            .flat_map(|package| package.files.iter().map(move |path| (path, package)))
            .collect();
        let budget = Budget::for_a_render()?;
        let Ok(outcomes) = parallel::try_map(&listed, |(path, package)| {
            Ok::<_, Infallible>(self.read_file(path, package, &budget))
        });
        budget.check().map_err(|error| {
            error.context(format_args!("cannot read all of {}", self.root.display()))
        })?;

        let mut faults = Vec::new();
        for ((path, _), outcome) in listed.into_iter().zip(outcomes) {
            match outcome {
                Ok(file) => self.files.extend(file.map(|file| (path.clone(), file))),
                Err(fault) => faults.push(fault),
            }
        }
        for package in &mut self.packages {
            package.files.retain(|path| self.files.contains_key(path));
        }
        Ok(faults)
    }

    /// A file of the top folder that is on no disk.
    pub(super) fn file_of_text(&self, path: &str, text: String) -> Result<File> {
        let stream = Stream::parse(krm_sdk::yaml::Input::named(self.shown(path), text))?;
        let (items, with_lists) = resources_of(&stream, path, &self.packages[0])?;
        Ok(File {
            stream,
            has_bom: false,
            items,
            with_lists,
        })
    }

    /// `None` for a file that is passed over.
    fn read_file(
        &self,
        path: &str,
        package: &Package,
        budget: &Budget,
    ) -> Result<Option<File>, Fault> {
        // Past a limit the run fails as a whole, so no more memory is spent on it.
        if budget.check().is_err() {
            return Ok(None);
        }
        let bytes = self
            .read_bytes(path)
            .map_err(|error| Fault::new(Code::CannotRead, error))?;
        if bytes.starts_with(APPLE_DOUBLE) {
            return Ok(None);
        }

        let has_bom = bytes.starts_with("\u{feff}".as_bytes());
        let Ok(parsed) = budget.parse(Some(&self.shown(path)), bytes) else {
            return Ok(None);
        };
        let stream = parsed.map_err(|error| {
            // The parser has taken the bytes, and a fault is rare enough to read them again.
            let bytes = self.read_bytes(path).unwrap_or_default();
            let text = input::text(&bytes).unwrap_or_default();
            Fault::new(Code::Syntax, explain_syntax_error(&error, text))
        })?;
        if let Some(impostor) = find_impostors(&stream).next() {
            return Err(match impostor {
                Impostor::JoinedResources(error) => Fault::new(Code::MissingSeparator, error),
                placeholder => Fault::new(Code::Placeholder, Error::from(placeholder).note(ADVICE)),
            });
        }

        let own_path = path[package.folder.len()..].trim_start_matches('/');
        let (items, with_lists) = resources_of(&stream, own_path, package).map_err(|error| {
            let error = error.reword(|fault| {
                format!(
                    "input resource list must contain only KRM resources: {own_path}: {fault}; \
                     {ADVICE}"
                )
            });
            Fault::new(Code::NotAResource, error)
        })?;
        Ok(Some(File {
            stream,
            has_bom,
            items,
            with_lists,
        }))
    }
}

/// The resources of a file, and its documents if one of them is a list.
fn resources_of(
    stream: &Stream,
    file: &str,
    package: &Package,
) -> Result<(Vec<KubeObject>, Option<Vec<Written>>)> {
    let (mut items, mut documents) = (Vec::new(), Vec::new());
    for document in stream
        .documents()
        .iter()
        .filter(|each| !each.root().is_null())
    {
        let object = KubeObject::from_entry(document.entry().clone()).map_err(|_| {
            Error::in_text(&document.root().mismatch("a map"))
                .reword(|_| "resource must be a map".into())
        })?;
        let start = items.len();
        let object = placed(object, file, start, package)?;
        let is_open_list = lists::can_open(&object);
        if is_open_list {
            for member in object.list_members()? {
                items.push(placed(member, file, items.len(), package)?);
            }
        } else {
            items.push(object.clone());
        }
        let indexes = start..items.len();
        documents.push(Written {
            object,
            indexes,
            is_open_list,
        });
    }
    let has_lists = documents.iter().any(|document| document.is_open_list);
    Ok((items, has_lists.then_some(documents)))
}

fn placed(mut item: KubeObject, file: &str, index: usize, package: &Package) -> Result<KubeObject> {
    // Another tool has left these. What counts is where the resource really is.
    if item
        .written_annotations()
        .any(|(key, _)| annotations::is_host(key))
    {
        item = item.copy_as_new();
    }
    item.set_file(file, index);
    if let Some(directory) = &package.directory {
        item.set_package(directory);
    }
    match missing_identity(&item) {
        Some(fault) => Err(Error::new(fault).about(&item)),
        None => Ok(item),
    }
}
