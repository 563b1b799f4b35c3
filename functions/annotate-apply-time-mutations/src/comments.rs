//! The substitutions that `# apply-time-mutation:` comments describe.

use std::collections::HashSet;
use std::ops::Range;

use krm_sdk::yaml::{EntryRef, NodeRef, Path, Step};
use krm_sdk::{Error, KubeObject, Result, Results};

use crate::substitution::{Reference, Substitution};

const MARKER: &str = "apply-time-mutation:";

/// A field with a comment.
struct Mark {
    path: Path,
    /// What follows the marker.
    text: String,
    is_on_a_scalar: bool,
}

/// A `${...}` in a comment that names a field of another resource.
struct Source {
    span: Range<usize>,
    resource: Reference,
    path: String,
}

/// Reads an item's comments, and puts a token in each field that is only partly replaced.
pub(crate) fn apply(item: &mut KubeObject, results: &mut Results) -> Result<Vec<Substitution>> {
    let mut marks = Vec::new();
    find_marks(item.root(), &mut Path::new(), &mut marks);

    // The item changes only if all of its comments can be read.
    let mut edited = item.clone();
    let mut substitutions = Vec::new();
    for mark in marks {
        if !mark.is_on_a_scalar {
            let message = "an apply-time-mutation comment has no effect on a map or a list";
            results.warning(message).at(item, mark.path);
            continue;
        }
        let source =
            only_source(&mark.text).map_err(|message| Error::new(message).at(item, &mark.path))?;
        if source.resource.group.as_deref() == Some("v1") {
            let message = "`v1` is read as a group here; for a core resource, write `${/v1/...}`";
            results.warning(message).at(item, &mark.path);
        }
        let mut token = None;
        if source.span.len() < mark.text.len() {
            let placeholder = token.insert(format!("${{ref{}}}", substitutions.len()));
            let mut value = mark.text.clone();
            value.replace_range(source.span, placeholder);
            edited.set_string(&mark.path, &value)?;
            // A field that came through `<<` is now written out, and must keep its comment.
            if edited.line_comment(&mark.path).is_none() {
                edited.set_line_comment(&mark.path, Some(&format!("{MARKER} {}", mark.text)))?;
            }
        }
        results
            .info("found an apply-time-mutation comment")
            .at(item, &mark.path);
        let path = mark.path.to_string();
        let separator = if path.starts_with('[') { "" } else { "." };
        substitutions.push(Substitution {
            source_path: source.path,
            source_ref: source.resource,
            target_path: format!("${separator}{path}"),
            token,
        });
    }
    *item = edited;
    Ok(substitutions)
}

fn find_marks(node: NodeRef<'_>, path: &mut Path, marks: &mut Vec<Mark>) {
    for (index, entry) in effective_entries(node).into_iter().enumerate() {
        let key = entry.key().and_then(NodeRef::text);
        path.push(key.map_or(Step::from(index), Step::from));
        let comment = entry
            .line_comment()
            .map(|line| line.trim_start_matches('#').trim());
        if let Some(text) = comment.and_then(|comment| comment.strip_prefix(MARKER)) {
            marks.push(Mark {
                path: path.clone(),
                text: text.trim().to_owned(),
                is_on_a_scalar: entry.value().kind().is_scalar(),
            });
        }
        find_marks(entry.value(), path, marks);
        path.pop();
    }
}

/// The entries that make up a collection's data: the last of duplicate keys, and then those that
/// a `<<` brings in.
fn effective_entries(node: NodeRef<'_>) -> Vec<EntryRef<'_>> {
    let (merges, mut entries): (Vec<_>, Vec<_>) =
        node.entries().partition(|entry| entry.is_merge());
    if node.is_mapping() {
        let mut keys = HashSet::new();
        let mut is_new = |entry: &EntryRef<'_>| {
            keys.insert(entry.key().and_then(NodeRef::text).map(str::to_owned))
        };
        entries.reverse();
        entries.retain(&mut is_new);
        entries.reverse();
        for merged in merges.into_iter().map(EntryRef::value) {
            for map in merged.items().chain(merged.is_mapping().then_some(merged)) {
                entries.extend(effective_entries(map).into_iter().filter(&mut is_new));
            }
        }
    }
    entries
}

fn only_source(text: &str) -> Result<Source, &'static str> {
    let mut sources = text
        .match_indices("${")
        .filter_map(|(start, _)| source_at(text, start));
    match (sources.next(), sources.next()) {
        (Some(source), None) => Ok(source),
        (Some(_), Some(_)) => Err(
            "the apply-time-mutation comment has more than one reference; \
                                   use an ApplyTimeMutation with a token for each",
        ),
        (None, _) => Err(
            "the apply-time-mutation comment has no reference of the form \
                          ${GROUP[/VERSION]/namespaces/NAMESPACE/KIND/NAME:PATH}",
        ),
    }
}

/// The reference whose `${` is at `start`, unless those braces hold something else.
fn source_at(text: &str, start: usize) -> Option<Source> {
    let (inside, _) = text[start + "${".len()..].split_once('}')?;
    // The name of a Role may have colons of its own.
    let colon = inside.find(":$").or_else(|| inside.find(':'))?;
    let (resource, path) = (&inside[..colon], &inside[colon + 1..]);
    let parts: Vec<_> = resource.split('/').collect();
    let [ref api @ .., "namespaces", namespace, kind, name] = parts[..] else {
        return None;
    };
    let (api_version, group) = match *api {
        [group] => (None, Some(group.to_owned())),
        ["", version] => (Some(version.to_owned()), None),
        [group, version] => (Some(format!("{group}/{version}")), None),
        _ => return None,
    };
    (![namespace, kind, name, path].contains(&"")).then(|| Source {
        span: start..start + "${}".len() + inside.len(),
        resource: Reference {
            api_version,
            group,
            kind: kind.to_owned(),
            name: name.to_owned(),
            namespace: Some(namespace.to_owned()),
        },
        path: path.to_owned(),
    })
}
