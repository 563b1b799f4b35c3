//! The fields in which a Kptfile says where its package comes from. They are kpt's, and no others.

use std::str::FromStr;

use krm_core::annotations::LOCAL_CONFIG;
use krm_core::yaml::{Entry, NodeRef};
use krm_core::{Error, KubeObject, Result};
use krm_package::KPTFILE;
use krm_package::paths::join;
use krm_package::snapshot::Snapshot;

use crate::git::Revision;
use crate::merge::files::parse;
use crate::source::Source;

pub(crate) const UPSTREAM: &str = "upstream";
pub(crate) const LOCK: &str = "upstreamLock";
pub(crate) const CONTEXT_FILE: &str = "package-context.yaml";

/// How an update treats local edits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// It merges them.
    #[default]
    ResourceMerge,
    /// It fails if there are any.
    FastForward,
    /// It drops them, and deletes the files that were added.
    ForceDeleteReplace,
    /// It drops them, but keeps the files that were added.
    CopyMerge,
}

impl Strategy {
    fn name(self) -> &'static str {
        match self {
            Self::ResourceMerge => "resource-merge",
            Self::FastForward => "fast-forward",
            Self::ForceDeleteReplace => "force-delete-replace",
            Self::CopyMerge => "copy-merge",
        }
    }
}

impl FromStr for Strategy {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let mut all = [
            Self::ResourceMerge,
            Self::FastForward,
            Self::ForceDeleteReplace,
            Self::CopyMerge,
        ]
        .into_iter();
        all.find(|it| it.name() == name)
            .ok_or("give resource-merge, fast-forward, force-delete-replace or copy-merge")
    }
}

/// The Kptfile of a folder. `name` is how messages call the files' folder.
pub(crate) fn read(files: &Snapshot, folder: &str, name: &str) -> Result<Option<KubeObject>> {
    let path = join(folder, KPTFILE);
    let parsed = |bytes: &[u8]| krm_package::loose::parse_config(join(name, &path), bytes.to_vec());
    files.get(&path).map(|blob| parsed(&blob.bytes)).transpose()
}

/// Edits the first resource of a file, which starts as `new` if there is no such file.
pub(crate) fn edit(
    files: &mut Snapshot,
    path: &str,
    new: &KubeObject,
    change: impl FnOnce(&mut KubeObject) -> Result<()>,
) -> Result<()> {
    let blob = files
        .entry(path.to_owned())
        .or_insert(new.to_yaml()?.into());
    let mut stream = parse(path, blob)
        .ok_or_else(|| Error::new(format!("{path} is not a valid resource; repair it")))?;
    if let Some(document) = stream
        .documents_mut()
        .iter_mut()
        .find(|it| it.root().is_mapping())
    {
        let mut resource = KubeObject::from_entry(document.entry().clone())?;
        change(&mut resource)?;
        *document.entry_mut() = resource.entry().clone();
    }
    *blob = blob.with_text(stream.to_yaml()?);
    Ok(())
}

pub(crate) fn new_kptfile(name: &str) -> Result<KubeObject> {
    let mut kptfile = KubeObject::new("kpt.dev/v1", "Kptfile", name);
    kptfile.set_annotation(LOCAL_CONFIG, "true")?;
    Ok(kptfile)
}

/// Gives a package a package context with this name.
pub(crate) fn set_context(files: &mut Snapshot, folder: &str, name: &str) -> Result<()> {
    let mut context = KubeObject::new("v1", "ConfigMap", "kptfile.kpt.dev");
    context.set_annotation(LOCAL_CONFIG, "true")?;
    edit(files, &join(folder, CONTEXT_FILE), &context, |context| {
        context.set_string("data.name", name)
    })
}

/// Gives the Kptfile of a folder these fields as `model` has them. They follow `metadata`.
pub(crate) fn copy_fields(
    files: &mut Snapshot,
    folder: &str,
    model: &KubeObject,
    keys: &[&str],
) -> Result<()> {
    edit(
        files,
        &join(folder, KPTFILE),
        &new_kptfile(model.name())?,
        |kptfile| {
            if keys.contains(&UPSTREAM) {
                kptfile.set_name(model.name())?;
            }
            let fields = kptfile.root_mut().make_mapping()?;
            for &key in keys {
                let after = fields
                    .position(UPSTREAM)
                    .filter(|_| key == LOCK)
                    .or(fields.position("metadata"));
                let position = fields
                    .position(key)
                    .or(after.map(|at| at + 1))
                    .unwrap_or_default();
                fields.remove(key);
                if let Some(value) = model.root().get(key) {
                    let entry = model.root().entry(key).map(|it| it.to_entry());
                    fields.insert_entry(
                        position,
                        entry.unwrap_or_else(|| Entry::new(value.to_node()).with_key(key)),
                    );
                }
            }
            Ok(())
        },
    )
}

/// The source in `upstream` or in `upstreamLock`.
pub(crate) fn source_in(kptfile: &KubeObject, key: &str) -> Result<Option<Source>> {
    let Some(git) = kptfile.at([key, "git"]).filter(|it| !it.is_null()) else {
        return Ok(None);
    };
    let text = |key| {
        git.get(key)
            .filter(|it| !it.is_null())
            .and_then(NodeRef::text)
    };
    let source = Source::new(
        text("repo").unwrap_or_default(),
        text("directory").unwrap_or_default(),
        text("ref").filter(|it| !it.is_empty()),
    );
    source
        .map(Some)
        .map_err(|error| error.at(kptfile, [key, "git"]))
}

pub(crate) fn locked_commit(kptfile: &KubeObject) -> &str {
    kptfile
        .at([LOCK, "git", "commit"])
        .and_then(NodeRef::text)
        .unwrap_or_default()
}

pub(crate) fn strategy_of(kptfile: &KubeObject) -> Result<Strategy> {
    let path = [UPSTREAM, "updateStrategy"];
    let name = kptfile
        .at(path)
        .and_then(NodeRef::as_str)
        .filter(|it| !it.is_empty());
    name.map_or(Ok(Strategy::default()), str::parse)
        .map_err(|advice| Error::new(advice).at(kptfile, path))
}

/// Writes the source that a package follows, and perhaps the commit that it has now.
pub(crate) fn set_source(
    kptfile: &mut KubeObject,
    source: &Source,
    strategy: Strategy,
    revision: Option<&Revision>,
) -> Result<()> {
    let asked = revision.map(|it| &it.asked).or(source.reference.as_ref());
    let refs = [(UPSTREAM, asked), (LOCK, revision.map(|it| &it.found))];
    for (key, reference) in refs
        .into_iter()
        .filter(|(key, _)| *key == UPSTREAM || revision.is_some())
    {
        kptfile.set_string([key, "type"], "git")?;
        // What says the same already keeps its spelling.
        if source_in(kptfile, key).ok().flatten().is_none_or(|old| {
            (&old.repository, &old.directory) != (&source.repository, &source.directory)
        }) {
            kptfile.set_string([key, "git", "repo"], &source.repository)?;
            kptfile.set_string([key, "git", "directory"], &format!("/{}", source.directory))?;
        }
        if let Some(reference) = reference {
            kptfile.set_string([key, "git", "ref"], reference)?;
        }
    }
    set_strategy(kptfile, strategy)?;
    revision.map_or(Ok(()), |it| {
        kptfile.set_string([LOCK, "git", "commit"], &it.commit)
    })
}

pub(crate) fn set_strategy(kptfile: &mut KubeObject, strategy: Strategy) -> Result<()> {
    kptfile.set_string([UPSTREAM, "updateStrategy"], strategy.name())
}
