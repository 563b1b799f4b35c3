//! Reading resources that will not be written back: those of stdin, those that a function prints,
//! and configs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use krm_core::host::{flatten_lists, forget_placement, loose_list};
use krm_core::yaml::{Document, Input, Stream};
use krm_core::{Error, KubeObject, ResourceList, Result};

use super::budget::Budget;
use super::file::{is_apple_double, not_a_resource};
use super::listing::Listing;
use super::lists;
use crate::input::{self, cannot_read};
use crate::paths::{self, with_slashes};
use crate::write::missing_identity;

/// Parses one text, within the limits on a run's input.
pub fn parse(bytes: Vec<u8>) -> Result<Stream> {
    Ok(Budget::new()?.parse(None, input::yaml(bytes))??)
}

/// The resources of texts with names, as one list. A lone `ResourceList` is taken as it is.
pub fn list_of(texts: impl IntoIterator<Item = Result<(String, Vec<u8>)>>) -> Result<ResourceList> {
    let (budget, mut streams) = (Budget::new()?, Vec::new());
    for text in texts {
        let (name, bytes) = text?;
        if !is_apple_double(&bytes) {
            let parsed = budget.parse(Some(&name), input::yaml(bytes));
            let stream = parsed.map_err(|error| cannot_read("the input", error))??;
            streams.push((name, stream));
        }
    }
    loose_list(streams)
}

/// The resources of stdin's bytes. A list that is in no file is opened as a file's would be.
pub fn list_of_stdin(bytes: Vec<u8>) -> Result<ResourceList> {
    let mut list = list_of([Ok(("-".to_owned(), bytes))])?;
    forget_placement(&mut list, |file| file == "-");
    list.items = flatten_lists(list.items, |list| {
        list.file().is_none() && lists::can_open(list)
    })?;
    Ok(list)
}

/// Reads files, `-` for stdin, and the resource files in folders, except the file `skipped` there.
/// It also gives the names that the items have for the files.
pub fn read(named: &[PathBuf], skipped: Option<&Path>) -> Result<(ResourceList, HashSet<String>)> {
    let skipped = skipped.and_then(|file| paths::real(file).ok());
    let is_skipped = |file: &PathBuf| skipped.is_some() && paths::real(file).ok() == skipped;
    let (mut files, mut in_folders) = (Vec::new(), HashSet::new());
    for path in named {
        if path == "-" || !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        for below in Listing::files_of(path)? {
            let file = path.join(below);
            if !is_skipped(&file) {
                in_folders.insert(with_slashes(&file));
                files.push(file);
            }
        }
    }
    let read = |file: &PathBuf| {
        let bytes = if file == "-" {
            input::read_piped_resources()?
        } else {
            input::read_argument(file)?
        };
        Ok((with_slashes(file), bytes))
    };
    let mut list = list_of(files.iter().map(read))?;
    // As under kpt, a lone folder is no part of the names.
    let name_of = |file: &Path| match named {
        [folder] if folder != file => with_slashes(file.strip_prefix(folder).unwrap_or(file)),
        _ => with_slashes(file),
    };
    for item in &mut list.items {
        // A file that the user names is taken at their word. A folder may hold any YAML.
        if let Some(file) = item.file().filter(|file| in_folders.contains(*file)) {
            let name = name_of(Path::new(file));
            if let Some(fault) = missing_identity(item) {
                return Err(not_a_resource(fault, &name));
            }
            item.set_path(&name);
        }
    }
    Ok((list, files.iter().map(|file| name_of(file)).collect()))
}

/// Reads a function's config from a file that the user has named.
pub fn read_config(path: &Path) -> Result<KubeObject> {
    parse_config(path.display().to_string(), input::read_argument(path)?)
}

/// The config that is the only document of the file `name`.
pub fn parse_config(name: String, bytes: Vec<u8>) -> Result<KubeObject> {
    let input = Input::named(name, input::yaml(bytes));
    let document = Document::parse(input).map_err(|error| Error::in_text(&error))?;
    KubeObject::from_entry(document.into_entry())
}
