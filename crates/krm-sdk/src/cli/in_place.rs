//! `--in-place`: writing a function's output back into the files that it read.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use krm_yaml::Stream;

use super::{files, folders};
use crate::host::{
    Budget, FileNames, Lock, check_replaceable, create_like, find_impostors, rewrite, with_slashes,
};
use crate::{Error, KubeObject, ResourceList, Result};

/// The files of a run, as they were read.
pub(super) struct Files {
    /// By the name that the function sees.
    streams: BTreeMap<String, Stream>,
    /// The first folder among the arguments. New files go there.
    folder: Option<PathBuf>,
    /// What comes before a name to make its path.
    base: PathBuf,
    /// The arguments, as real paths. Nothing is written outside them.
    allowed: Vec<PathBuf>,
    _lock: Lock,
}

impl Files {
    /// Locks the files and reads their resources.
    pub(super) fn read(paths: &[PathBuf], config: Option<&Path>) -> Result<(Self, ResourceList)> {
        if paths.is_empty() || paths.iter().any(|path| path == "-") {
            return Err(Error::new("--in-place needs files or a folder, not stdin"));
        }
        let mut files = Self {
            _lock: Lock::take(&folder_that_holds(paths))?,
            streams: BTreeMap::new(),
            base: match paths {
                [folder] if folder.is_dir() => folder.clone(),
                _ => PathBuf::new(),
            },
            allowed: paths
                .iter()
                .filter_map(|path| path.canonicalize().ok())
                .collect(),
            folder: paths.iter().find(|path| path.is_dir()).cloned(),
        };
        let (budget, mut items, mut faults) = (Budget::for_a_render()?, Vec::new(), Vec::new());
        for path in folders::expand(paths, config)? {
            let shown = with_slashes(&path);
            let name = folders::name_for_function(&shown, paths);
            if files.streams.contains_key(&name) {
                continue;
            }
            let stream = budget.parse(Some(&shown), files::read_bytes(&path)?)??;
            match resources_of(&stream, &name) {
                Ok(resources) => items.extend(resources),
                Err(fault) => faults.push(fault.to_string()),
            }
            files.streams.insert(name, stream);
        }
        if !faults.is_empty() {
            return Err(Error::new(faults.join("\n")));
        }
        Ok((files, ResourceList::new(items)))
    }

    /// Stages every changed file, and then replaces them. A file without resources is deleted.
    pub(super) fn write(&self, mut items: Vec<KubeObject>) -> Result<()> {
        let has_resources =
            |stream: &Stream| stream.documents().iter().any(|it| !it.root().is_null());
        if items.is_empty() && self.streams.values().any(has_resources) {
            return Err(Error::new(
                "the function removed every resource, which would delete every file",
            ));
        }
        let mut by_file = BTreeMap::<String, Vec<&KubeObject>>::new();
        for item in &mut items {
            if item
                .written_annotations()
                .any(|(key, _)| crate::annotations::is_host(key))
            {
                let before = item.without_host_annotations();
                *item = item.with_host_annotations()?;
                item.absorb_host_annotations(Some(&before))?;
            }
            by_file.entry(self.file_for(item)?).or_default().push(item);
        }
        let new_files = by_file
            .keys()
            .filter(|name| !self.streams.contains_key(*name));
        FileNames::HERE.check_distinct(self.streams.keys(), new_files)?;

        let mut staged = Staged::default();
        for (name, items) in &mut by_file {
            items.sort_by_key(|item| {
                item.index()
                    .filter(|_| item.file() == Some(name))
                    .unwrap_or(usize::MAX)
            });
            let old = self.streams.get(name);
            let text = rewrite(name, old, items, |_, _| false)?;
            if old.is_none_or(|old| old.source_text() != text.trim_start_matches('\u{feff}')) {
                self.target_of(name)
                    .and_then(|target| staged.add(target, &text))
                    .map_err(|error| error.context(format_args!("cannot write {name}")))?;
            }
        }
        staged.replace()?;
        for (name, stream) in &self.streams {
            if has_resources(stream) && !by_file.contains_key(name) {
                std::fs::remove_file(self.base.join(name))?;
            }
        }
        Ok(())
    }

    /// The real file behind a name, so that a link stays a link.
    fn target_of(&self, name: &str) -> Result<PathBuf> {
        let path = self.base.join(name);
        let Ok(real) = path.canonicalize() else {
            return Ok(path);
        };
        if !self.allowed.iter().any(|allowed| real.starts_with(allowed)) {
            return Err(Error::new("a link leads outside the folder"));
        }
        Ok(real)
    }

    /// A new resource gets a file in the folder. Without a folder it joins the first file.
    fn file_for(&self, item: &KubeObject) -> Result<String> {
        if let Some(file) = item.file().filter(|file| self.streams.contains_key(*file)) {
            return Ok(file.to_owned());
        }
        let Some(folder) = &self.folder else {
            return Ok(self.streams.keys().next().cloned().unwrap_or_default());
        };
        let default_name = format!("{}_{}.yaml", item.kind().to_lowercase(), item.name());
        let default_path = Path::new(item.namespace().unwrap_or_default()).join(default_name);
        let wanted = item.file().map_or(default_path.as_path(), Path::new);
        let inside = wanted.strip_prefix(folder).unwrap_or(wanted);
        let path = folder.join(inside);
        FileNames::HERE
            .check(&with_slashes(inside))
            .map_err(|error| error.about(item))?;
        let name = with_slashes(path.strip_prefix(&self.base)?);
        let is_plain =
            |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
        let has_link = path
            .ancestors()
            .take_while(|above| above != folder)
            .any(Path::is_symlink);
        if !self.streams.contains_key(&name)
            && (!inside.components().all(is_plain) || has_link || path.exists())
        {
            let message =
                format!("cannot write {name}: it is outside the folder, or it was not read");
            return Err(Error::new(message).about(item));
        }
        Ok(name)
    }
}

/// The deepest folder that all the paths are in.
fn folder_that_holds(paths: &[PathBuf]) -> PathBuf {
    let real = paths.iter().filter_map(|path| path.canonicalize().ok());
    let shared = real.reduce(|a, b| {
        a.iter()
            .zip(&b)
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a)
            .collect()
    });
    let mut folder = shared.unwrap_or_default();
    if folder.is_file() {
        folder.pop();
    }
    folder
}

fn resources_of(stream: &Stream, name: &str) -> Result<Vec<KubeObject>> {
    if let Some(impostor) = find_impostors(stream).next() {
        return Err(impostor.into());
    }
    let mut resources = Vec::new();
    for document in stream
        .documents()
        .iter()
        .filter(|document| !document.root().is_null())
    {
        let mut resource = KubeObject::from_entry(document.entry().clone())?.copy_as_new();
        resource.set_file(name, resources.len());
        files::check_is_resource(&resource)?;
        resources.push(resource);
    }
    Ok(resources)
}

/// New texts beside their files. Those that have not replaced their files are removed on drop.
#[derive(Default)]
struct Staged {
    /// The temporary file, and the file that it replaces.
    files: Vec<(PathBuf, PathBuf)>,
}

impl Staged {
    fn add(&mut self, target: PathBuf, text: &str) -> Result<()> {
        check_replaceable(&target)?;
        std::fs::create_dir_all(target.parent().unwrap_or(&target))?;
        let name = format!(".krm-{}-{}.tmp", std::process::id(), self.files.len());
        let temporary = target.with_file_name(name);
        let mut file = create_like(&temporary, Some(&target))?;
        self.files.push((temporary, target));
        Ok(file.write_all(text.as_bytes())?)
    }

    fn replace(mut self) -> Result<()> {
        while let Some((temporary, target)) = self.files.last() {
            std::fs::rename(temporary, target).map_err(|error| {
                Error::from(error).context(format_args!("cannot replace {}", target.display()))
            })?;
            self.files.pop();
        }
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        for (temporary, _) in &self.files {
            drop(std::fs::remove_file(temporary));
        }
    }
}
