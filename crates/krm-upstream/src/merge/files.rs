//! The resources in each version's files.

use std::collections::{BTreeMap, BTreeSet};

use krm_core::KubeObject;
use krm_core::host::find_impostors;
use krm_core::yaml::{Input, NodeRef, Stream};
use krm_package::paths::join;
use krm_package::snapshot::{Blob, package_of, yaml_files};

use super::Versions;

/// A file that holds resources and nothing else. Messages will call it `name`.
pub(crate) fn parse(name: &str, blob: &Blob) -> Option<Stream> {
    let stream = Stream::parse(Input::named(name, blob.text()?)).ok()?;
    let mut roots = stream
        .documents()
        .iter()
        .map(|it| it.root())
        .filter(|root| !root.is_null())
        .peekable();
    let has_resources = roots.peek().is_some()
        && roots.all(|root| {
            root.get("apiVersion").is_some() && root.get("kind").is_some() && has_scalar_keys(root)
        });
    (has_resources && find_impostors(&stream).next().is_none()).then_some(stream)
}

/// Fields are paired by the text of their keys, so one whose key is a list or a map would be lost.
fn has_scalar_keys(node: NodeRef<'_>) -> bool {
    node.entries().all(|entry| {
        entry.key().is_none_or(|key| key.text().is_some()) && has_scalar_keys(entry.value())
    })
}

pub(super) struct Resource {
    pub(super) object: KubeObject,
    pub(super) path: String,
    /// The folder of its package.
    pub(super) package: String,
    /// Its position among all documents of its file.
    pub(super) document: usize,
}

/// The files of one version that merge by resources.
#[derive(Default)]
pub(super) struct Version {
    pub(super) streams: BTreeMap<String, Stream>,
    pub(super) resources: Vec<Resource>,
}

/// The base, rendered, local and upstream versions.
pub(super) struct Parsed(pub(super) [Version; 4]);

impl Parsed {
    /// A file merges by resources only if it holds resources in every version that has it.
    pub(super) fn of(versions: Versions<'_>) -> Self {
        let snapshots = [
            versions.base,
            versions.rendered,
            versions.local,
            versions.upstream,
        ];
        let mut all = snapshots.map(|files| {
            let parsed = |path: &str| {
                Some((
                    path.to_owned(),
                    parse(&join(versions.folder, path), &files[path])?,
                ))
            };
            Version {
                streams: yaml_files(files).into_iter().filter_map(parsed).collect(),
                resources: Vec::new(),
            }
        });
        let mut others = BTreeSet::new();
        for (files, version) in snapshots.iter().zip(&all) {
            others.extend(
                files
                    .keys()
                    .filter(|path| !version.streams.contains_key(*path)),
            );
        }
        for (files, version) in snapshots.iter().zip(&mut all) {
            version.streams.retain(|path, _| !others.contains(path));
            for (path, stream) in &version.streams {
                for (document, each) in stream
                    .documents()
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| !it.root().is_null())
                {
                    version.resources.extend(
                        KubeObject::from_entry(each.entry().clone())
                            .ok()
                            .map(|object| Resource {
                                object,
                                path: path.clone(),
                                package: package_of(files, path).to_owned(),
                                document,
                            }),
                    );
                }
            }
        }
        Self(all)
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.0
            .iter()
            .any(|version| version.streams.contains_key(path))
    }
}
