//! The two annotations of kpt that hold several references in one string.

use krm_core::annotations::DEPENDS_ON;
use krm_core::yaml::{Document, NodeRef, Path};
use krm_core::{ResourceId, Result};

use super::reference::{Form, Policy, Reference, Wanted};
use super::rewrite::Edit;
use super::{scan, text};
use crate::depends_on;
use crate::trail::Turn;

const APPLY_TIME_MUTATION: &str = "config.kubernetes.io/apply-time-mutation";

pub(super) fn find_references<'a>(
    source: usize,
    annotations: NodeRef<'a>,
    found: &mut Vec<Reference<'a>>,
) {
    let trail = |key| ["metadata", "annotations", key].map(Turn::Key);
    let entries = text(annotations.get(DEPENDS_ON)).into_iter();
    for (number, entry) in entries.flat_map(|list| list.split(',')).enumerate() {
        let Some(id) = depends_on::parse(entry.trim()) else {
            continue;
        };
        let wanted = Wanted::Kind {
            kind: id.kind.into(),
            group: Some(id.group.into()),
        };
        found.push(Reference {
            namespace: id.namespace.map(Into::into),
            form: Form::DependsOn(number),
            policy: Policy::Always,
            ..Reference::new(source, &trail(DEPENDS_ON), wanted, id.name)
        });
    }

    // kpt reports an annotation that does not parse, when it applies the resource.
    let Some(Ok(document)) = text(annotations.get(APPLY_TIME_MUTATION)).map(Document::parse) else {
        return;
    };
    for (number, substitution) in document.root().items().enumerate() {
        let Some(map) = substitution.get("sourceRef") else {
            continue;
        };
        let (Some(Wanted::Kind { kind, group }), Some(name)) =
            (scan::typed(map, None), text(map.get("name")))
        else {
            continue;
        };
        let wanted = Wanted::Kind {
            kind: kind.into_owned().into(),
            group: group.map(|group| group.into_owned().into()),
        };
        found.push(Reference {
            namespace: text(map.get("namespace")).map(|namespace| namespace.to_owned().into()),
            form: Form::Mutation(number),
            ..Reference::new(source, &trail(APPLY_TIME_MUTATION), wanted, name.to_owned())
        });
    }
}

/// The text of `depends-on` after these edits. Its commas and spaces stay.
pub(super) fn edited_depends_on(old: &str, edits: &[Edit<'_>]) -> String {
    let mut entries: Vec<String> = old.split(',').map(str::to_owned).collect();
    for edit in edits {
        if let Form::DependsOn(number) = edit.reference.form
            && let Some(entry) = entries.get_mut(number)
            && let Some(id) = depends_on::parse(entry.trim())
        {
            let new = ResourceId {
                name: edit.name.clone().unwrap_or(id.name),
                namespace: edit.namespace.clone().or(id.namespace),
                ..id
            };
            *entry = entry.replacen(entry.trim(), &depends_on::format(&new), 1);
        }
    }
    entries.join(",")
}

/// The text of `apply-time-mutation` after these edits. Its layout and comments stay.
pub(super) fn edited_mutation(old: &str, edits: &[Edit<'_>]) -> Result<String> {
    let mut document = Document::parse(old)?;
    for edit in edits {
        let Form::Mutation(number) = edit.reference.form else {
            continue;
        };
        for (key, value) in [("name", &edit.name), ("namespace", &edit.namespace)] {
            if let Some(value) = value {
                let path = Path::new().with(number).with("sourceRef").with(key);
                document.root_mut().make_at(path)?.set_string(value);
            }
        }
    }
    Ok(document.to_yaml()?)
}
