//! A list and a config from files and arguments.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use krm_yaml::{Document, Entry, EntryRef, Input, NodeRef, Stream};

use super::folders;
use crate::context::ARGUMENTS_NAME;
use crate::host::{Budget, find_impostors, with_slashes};
use crate::{Error, KubeObject, ResourceList, Result, input};

impl KubeObject {
    /// The ConfigMap that kpt makes of `key=value` arguments, or of a step's `configMap`.
    pub fn from_arguments(
        arguments: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self> {
        let mut config = Self::new("v1", "ConfigMap", ARGUMENTS_NAME);
        let data = config.root_mut().make_at("data")?.make_mapping()?;
        arguments
            .into_iter()
            .for_each(|(key, value)| data.insert(key.as_ref(), value.as_ref()));
        Ok(config)
    }
}

/// An argument with `=` is data, unless a file or a folder has that name.
pub(super) fn split_inputs<'a>(
    inputs: impl Iterator<Item = &'a OsString>,
) -> (Vec<PathBuf>, Vec<(String, String)>) {
    let (mut paths, mut arguments) = (Vec::new(), Vec::new());
    for input in inputs {
        match input.to_str().and_then(|text| text.split_once('=')) {
            Some((key, value)) if !key.is_empty() && !Path::new(input).exists() => {
                arguments.push((key.into(), value.into()))
            }
            _ => paths.push(input.into()),
        }
    }
    (paths, arguments)
}

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    if path == "-" {
        return input::read_stdin();
    }
    input::read_file(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::new(format!("file not found: {}", path.display())),
        _ if path.is_dir() => Error::new(format!("{} is a directory; name a file", path.display())),
        _ => Error::from(error).context(format_args!("cannot read {}", path.display())),
    })
}

pub(super) fn read_text(path: &Path) -> Result<String> {
    input::text(&read_bytes(path)?)
        .map(str::to_owned)
        .map_err(|error| error.context(path.display()))
}

pub(crate) fn read_config(path: &Path) -> Result<KubeObject> {
    KubeObject::parse(Input::named(path.display().to_string(), read_bytes(path)?))
}

/// Reads files, and the resource files in folders. It also gives all the files that were read.
pub(super) fn read_list(
    paths: &[PathBuf],
    config: Option<&Path>,
) -> Result<(ResourceList, HashSet<String>)> {
    let files = folders::expand(paths, config)?;
    let named = || {
        files
            .iter()
            .map(|path| (path.as_path(), with_slashes(path)))
    };
    let mut list = read_named(named())?;
    // A file that the user names is taken at their word. A folder may hold any YAML.
    let given: HashSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
    if paths.iter().any(|path| path.is_dir()) {
        let is_given = |item: &&KubeObject| {
            item.file()
                .is_some_and(|file| given.contains(Path::new(file)))
        };
        list.items
            .iter()
            .filter(|item| !is_given(item))
            .try_for_each(check_is_resource)?;
        for item in &mut list.items {
            let name = folders::name_for_function(item.file().unwrap_or_default(), paths);
            item.set_path(&name);
        }
    }
    Ok((
        list,
        named()
            .map(|(_, name)| folders::name_for_function(&name, paths))
            .collect(),
    ))
}

/// A function would give a chart's values.yaml a `metadata`, for example.
pub(super) fn check_is_resource(item: &KubeObject) -> Result<()> {
    let file = Path::new(item.file().unwrap_or_default());
    if item.kind().is_empty() && file.file_stem().is_none_or(|stem| stem != "kustomization") {
        let message = "this is no resource, since it has no `kind`; list its file in .krmignore";
        return Err(Error::new(message).about(item));
    }
    Ok(())
}

/// Reads files of resources, each under the name that results should give it. A lone `ResourceList` is taken as it is.
pub(crate) fn read_named<'a>(
    files: impl ExactSizeIterator<Item = (&'a Path, String)>,
) -> Result<ResourceList> {
    parse_named(
        files.map(|(path, name)| Ok((name, read_bytes(path)?))),
        true,
    )
}

fn parse_named(
    files: impl ExactSizeIterator<Item = Result<(String, Vec<u8>)>>,
    is_limited: bool,
) -> Result<ResourceList> {
    let is_lone = files.len() == 1;
    let (mut items, mut impostors, budget) = (Vec::new(), Vec::new(), Budget::new()?);
    for file in files {
        let (name, text) = file?;
        let stream = if is_limited {
            let too_large = |error: Error| error.context("cannot read the input");
            budget.parse(Some(&name), text).map_err(too_large)??
        } else {
            Stream::parse(Input::named(&name, text))?
        };
        impostors.extend(find_impostors(&stream).map(|found| Error::from(found).to_string()));
        if !impostors.is_empty() {
            continue;
        }
        match stream
            .documents()
            .iter()
            .filter(|document| !document.root().is_null())
            .collect::<Vec<_>>()[..]
        {
            [only] if is_lone && is_list(only) => return ResourceList::from_document(only.clone()),
            ref all if all.iter().copied().any(is_list) => {
                return Err(Error::new(format!(
                    "{name} holds a ResourceList, so it must be the only input"
                )));
            }
            _ => {}
        }
        for (index, entry) in stream.into_entries().into_iter().enumerate() {
            for entry in unwrap_list(entry) {
                let mut item = KubeObject::from_entry(entry)?;
                if item.file().is_none() && item.index().is_none() {
                    item.set_file(&name, index);
                }
                items.push(item);
            }
        }
    }
    if !impostors.is_empty() {
        return Err(Error::new(impostors.join("\n")));
    }
    Ok(ResourceList::new(items))
}

impl ResourceList {
    /// Reads a `ResourceList`, or else any number of resources, as a function's `-` does.
    pub fn parse_any(name: &str, text: Vec<u8>) -> Result<Self> {
        Self::parse_one(name, text, false)
    }

    /// As [`parse_any`](Self::parse_any), within the limits on a run's input. This is for hosts.
    #[doc(hidden)]
    pub fn parse_any_limited(name: &str, text: Vec<u8>) -> Result<Self> {
        Self::parse_one(name, text, true)
    }

    fn parse_one(name: &str, text: Vec<u8>, is_limited: bool) -> Result<Self> {
        let mut list = parse_named([Ok((name.to_owned(), text))].into_iter(), is_limited)?;
        forget_placement(&mut list, |file| file == name);
        Ok(list)
    }
}

/// `kubectl get` prints its resources in a `List`.
fn unwrap_list(entry: Entry) -> Vec<Entry> {
    let root = entry.value().view();
    match root.get("items").filter(|items| items.is_sequence()) {
        Some(items) if root.get("kind").and_then(NodeRef::as_str) == Some("List") => {
            items.entries().map(EntryRef::to_entry).collect()
        }
        _ => vec![entry],
    }
}

fn is_list(document: &Document) -> bool {
    document.root().get("kind").and_then(NodeRef::as_str) == Some("ResourceList")
}

/// Results name the files, but their items leave without annotations that they did not come with.
pub(crate) fn forget_placement(list: &mut ResourceList, is_input: impl Fn(&str) -> bool) {
    let forget = |item: KubeObject| {
        if item.file().is_some_and(&is_input) {
            item.without_placement()
        } else {
            item
        }
    };
    list.items = std::mem::take(&mut list.items)
        .into_iter()
        .map(forget)
        .collect();
}
