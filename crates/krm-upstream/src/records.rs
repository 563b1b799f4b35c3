//! What kpt writes into each resource to say which upstream resource it is.

use krm_core::yaml::{Node, Stream, Style};
use krm_core::{KubeObject, Result};
use krm_package::snapshot::{Snapshot, yaml_files};

use crate::merge::files::parse;

const MERGE_COMMENT: &str = "kpt-merge:";
const IDENTIFIER: &str = "internal.kpt.dev/upstream-identifier";
/// kpt counts its users in this annotation.
const BLUEPRINT: &str = "cnrm.cloud.google.com/blueprint";

/// The namespace and the name that a resource had upstream. No namespace is `default`.
pub(crate) fn origin_of(resource: &KubeObject) -> (&str, &str) {
    let by_comment = || {
        resource
            .line_comment("metadata")?
            .split_once(MERGE_COMMENT)?
            .1
            .split_whitespace()
            .next()?
            .split_once('/')
    };
    let by_identifier = || {
        resource
            .annotation(IDENTIFIER)?
            .splitn(3, '|')
            .nth(2)?
            .split_once('|')
    };
    let (namespace, name) = by_comment()
        .or_else(by_identifier)
        .unwrap_or((resource.namespace().unwrap_or_default(), resource.name()));
    (
        if namespace.is_empty() {
            "default"
        } else {
            namespace
        },
        name,
    )
}

/// Whether a comment is one that a tool keeps, and no person wrote.
pub(crate) fn is_record(comment: &str) -> bool {
    let text = comment.trim_start_matches(['#', ' ']);
    text.starts_with(MERGE_COMMENT)
        || text.starts_with("krm-generated:")
        || text.starts_with("krm-copied:")
}

/// Gives every resource of a fetched package its records.
pub(crate) fn add_all(files: &mut Snapshot) -> Result<()> {
    let mut changed = Vec::new();
    for path in yaml_files(files) {
        if let Some(stream) = parse(path, &files[path]) {
            changed.push((
                path.to_owned(),
                files[path].with_text(with_records(stream)?),
            ));
        }
    }
    files.extend(changed);
    Ok(())
}

fn with_records(mut stream: Stream) -> Result<String> {
    for document in stream
        .documents_mut()
        .iter_mut()
        .filter(|it| it.root().is_mapping())
    {
        let mut resource = KubeObject::from_entry(document.entry().clone())?;
        if !resource.name().is_empty() && !resource.is_kptfile() {
            add(&mut resource)?;
            *document.entry_mut() = resource.entry().clone();
        }
    }
    Ok(stream.to_yaml()?)
}

fn add(resource: &mut KubeObject) -> Result<()> {
    let comment = resource.line_comment("metadata").map(str::to_owned);
    let has_one = comment
        .as_deref()
        .is_some_and(|it| it.contains(MERGE_COMMENT));
    if !has_one && resource.at("metadata").is_some_and(|it| !it.is_flow()) {
        if let Some(other) = comment {
            let lines =
                Vec::from_iter(resource.head_comment("metadata").into_iter().chain([other]));
            resource.set_head_comment("metadata", Some(&lines.join("\n")))?;
        }
        let record = format!(
            "# {MERGE_COMMENT} {}/{}",
            resource.namespace().unwrap_or_default(),
            resource.name()
        );
        resource.set_line_comment("metadata", Some(&record))?;
    }
    let (namespace, name) = origin_of(resource);
    let identifier = format!(
        "{}|{}|{namespace}|{name}",
        resource.group(),
        resource.kind()
    );
    let identifier = Node::styled(identifier, Style::SingleQuoted);
    resource.edit_tree(|root| root.set_at(["metadata", "annotations", IDENTIFIER], identifier))
}

/// Gives `other` the records that `local` has, so that those count as no difference between the two.
/// `base` is the version that both go back to.
pub(crate) fn align(other: &mut KubeObject, base: &KubeObject, local: &KubeObject) -> Result<()> {
    let is_unchanged = other.annotation(IDENTIFIER) == base.annotation(IDENTIFIER);
    let has_same_blueprint = without_token(other) == without_token(local);
    for (key, follows) in [(IDENTIFIER, is_unchanged), (BLUEPRINT, has_same_blueprint)] {
        match local.annotation(key) {
            wanted if !follows || wanted == other.annotation(key) => {}
            Some(value) => other.set_annotation(key, value)?,
            None => _ = other.remove_annotation(key),
        }
    }
    Ok(())
}

fn without_token(resource: &KubeObject) -> Vec<&str> {
    let is_token = |part: &str| {
        [
            "kpt-pkg", "kpt-fn", "kpt-live", "krm-pkg", "krm-fn", "krm-live",
        ]
        .iter()
        .any(|start| part.starts_with(start))
    };
    let parts = resource
        .annotation(BLUEPRINT)
        .unwrap_or_default()
        .split(',');
    parts
        .filter(|part| !part.is_empty() && !is_token(part))
        .collect()
}
