//! One patch of an entry, read and ready to apply.

use krm_sdk::yaml::{Node, NodeRef, Path, Step, Stream};
use krm_sdk::{Error, KubeObject, Result, annotations};

use crate::config::{Entry, Target};
use crate::json::{self, Operation};
use crate::strategic::{self, Directive};
use crate::writer::Writer;

pub(crate) struct Change<'a> {
    pub(crate) entry: &'a Entry,
    /// The position of the entry in the config.
    pub(crate) number: usize,
    /// The entry's, or else the resource that a strategic merge names.
    pub(crate) target: Target,
    body: Body,
}

enum Body {
    Strategic(Node),
    Json(Vec<Operation>),
}

#[derive(PartialEq, Eq)]
pub(crate) enum Fate {
    Kept,
    Deleted,
}

impl<'a> Change<'a> {
    /// An entry has several if its text has several documents.
    pub(crate) fn all_of(entry: &'a Entry, number: usize) -> Result<Vec<Self>> {
        let documents = documents_of(entry)?;
        if entry.target == Some(Target::default()) {
            return Err(Error::new(
                "an empty `target` would match every resource; give a `kind` or a `name`",
            ));
        } else if entry.target.is_some() && documents.len() > 1 {
            return Err(Error::new(
                "a patch with a `target` must be one document; give each its own entry",
            ));
        }
        let change = |document: Node| {
            let (target, body) = match &entry.target {
                Some(target) if document.view().is_sequence() => {
                    (target.clone(), Body::Json(json::read(document.view())?))
                }
                None if document.view().is_sequence() => {
                    return Err(Error::new("a JSON patch needs a `target`"));
                }
                _ if !document.view().is_mapping() => {
                    return Err(Error::new(
                        "a `patch` must be a map, or a list of JSON operations",
                    ));
                }
                Some(target) => (target.clone(), Body::Strategic(document)),
                None => (named_by(document.view())?, Body::Strategic(document)),
            };
            Ok(Self {
                entry,
                number,
                target,
                body,
            })
        };
        documents.into_iter().map(change).collect()
    }

    pub(crate) fn deletes_the_resource(&self) -> bool {
        matches!(&self.body, Body::Strategic(patch) if Directive::of(patch.view()) == Ok(Directive::Delete))
    }

    /// The text that it gives a field of the identity, such as `["metadata", "name"]`.
    pub(crate) fn new_identity(&self, field: &[&str]) -> Option<&str> {
        match &self.body {
            Body::Json(operations) => json::value_given(operations, field),
            Body::Strategic(patch) => {
                let options = &self.entry.options;
                match field {
                    ["kind"] if options.allow_kind_change => patch.get("kind")?.text(),
                    [_, "name"] if options.allow_name_change => patch.at("metadata.name")?.text(),
                    _ => None,
                }
            }
        }
    }

    pub(crate) fn apply(&self, item: &mut KubeObject, writer: &mut Writer<'_>) -> Result<Fate> {
        if self.deletes_the_resource() {
            return Ok(Fate::Deleted);
        }
        let old = item.clone();
        match &self.body {
            Body::Json(operations) => json::apply(
                operations,
                item.root_mut(),
                writer,
                self.entry.is_repeatable(),
            )?,
            Body::Strategic(patch) => {
                let patch = self.with_identity_of(patch, &old)?;
                strategic::merge(item.root_mut(), patch.view(), writer)?;
            }
        }
        if item.kind().is_empty() && !old.kind().is_empty()
            || item.name().is_empty() && !old.name().is_empty()
        {
            return Err(Error::new(
                "the patch would leave this resource without its kind or its name",
            )
            .about(&old));
        }
        // A patch that replaces the annotations must not take the resource from its file or its generator.
        for (key, value) in old.annotations() {
            if (annotations::is_host(key)
                || key == annotations::GENERATED_BY
                || key.starts_with("internal.kpt.dev/"))
                && item.annotation(key).is_none()
            {
                item.set_annotation(key, value)?;
            }
        }
        Ok(Fate::Kept)
    }

    /// A strategic merge with the identity that the resource is to have.
    fn with_identity_of(&self, patch: &Node, item: &KubeObject) -> Result<Node> {
        let mut patch = patch.clone();
        for field in [
            &["apiVersion"][..],
            &["kind"],
            &["metadata", "name"],
            &["metadata", "namespace"],
        ] {
            let path: Path = field.iter().map(|&key| Step::from(key)).collect();
            match item.at(&path) {
                _ if self.new_identity(field).is_some() => {}
                Some(own) => patch.set_at(path, own)?,
                None => drop(patch.remove_at(path)),
            }
        }
        Ok(patch)
    }
}

fn documents_of(entry: &Entry) -> Result<Vec<Node>> {
    if entry.path.is_some() {
        return Err(Error::new(
            "`path` is not supported, since a patch file in a package would be read as a second copy of its \
             resource; put the file's content under `patch`",
        ));
    }
    let mut documents = Vec::from_iter(entry.patch.clone());
    if let Some(text) = entry.patch.as_ref().and_then(|patch| patch.view().as_str()) {
        let stream = Stream::parse(text)
            .map_err(|error| Error::from(error).context("the `patch` is not valid YAML"))?;
        documents = stream
            .documents()
            .iter()
            .map(|document| document.root().to_node())
            .collect();
    }
    documents.retain(|document| !document.view().is_null());
    if documents.is_empty() {
        return Err(Error::new("the entry has no `patch`"));
    }
    Ok(documents)
}

fn named_by(patch: NodeRef<'_>) -> Result<Target> {
    let text = |path| {
        patch
            .at(path)
            .filter(|field| !field.is_null())
            .and_then(NodeRef::text)
            .unwrap_or_default()
    };
    let (group, version) = text("apiVersion")
        .split_once('/')
        .unwrap_or(("", text("apiVersion")));
    if text("kind").is_empty() || text("metadata.name").is_empty() {
        return Err(Error::new(
            "a patch without a `target` needs a `kind` and a `metadata.name`",
        ));
    }
    Ok(Target {
        group: group.to_owned(),
        version: version.to_owned(),
        kind: text("kind").to_owned(),
        name: text("metadata.name").to_owned(),
        namespace: text("metadata.namespace").to_owned(),
        ..Target::default()
    })
}
