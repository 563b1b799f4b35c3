//! Strategic merge: maps merge key by key, and lists by the keys that Kubernetes gives them.

use krm_fields::types::ListRule;
use krm_sdk::Result;
use krm_sdk::yaml::{Mapping, Node, NodeRef, Path, Sequence};

use crate::keyed;
use crate::writer::Writer;

const DIRECTIVE: &str = "$patch";

/// kubectl writes these for a server, and kustomize would copy them into the resource.
const UNSUPPORTED: [&str; 3] = [
    "$retainKeys",
    "$setElementOrder",
    "$deleteFromPrimitiveList",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Directive {
    Merge,
    Replace,
    Delete,
}

impl Directive {
    pub(crate) fn of(patch: NodeRef<'_>) -> Result<Self, &'static str> {
        match patch.get(DIRECTIVE).map(NodeRef::text) {
            None | Some(Some("merge")) => Ok(Self::Merge),
            Some(Some("replace")) => Ok(Self::Replace),
            Some(Some("delete")) => Ok(Self::Delete),
            Some(_) => Err("`$patch` must be `merge`, `replace` or `delete`"),
        }
    }
}

/// An element such as `{$patch: replace}`, which speaks of its whole list.
fn is_lone_directive(element: NodeRef<'_>) -> bool {
    element.get(DIRECTIVE).is_some() && element.len() == 1
}

pub(crate) fn merge(
    resource: &mut Node,
    patch: NodeRef<'_>,
    writer: &mut Writer<'_>,
) -> Result<()> {
    merge_value(resource, patch, &mut Path::new(), writer)
}

/// `field` is null if the resource lacks it.
pub(crate) fn merge_value(
    field: &mut Node,
    patch: NodeRef<'_>,
    path: &mut Path,
    writer: &mut Writer<'_>,
) -> Result<()> {
    let (old, new) = (field.view().kind(), patch.kind());
    if !field.view().is_null() && old != new && !(old.is_scalar() && new.is_scalar()) {
        return Err(writer.error(
            path,
            format!("this field is {old}, but the patch has {new}; use a JSON patch to replace it"),
        ));
    } else if patch.is_sequence() {
        return merge_list(field, patch, path, writer);
    } else if !patch.is_mapping() {
        return writer.write(field, path, patch);
    }
    if Directive::of(patch).map_err(|reason| writer.error(path, reason))? == Directive::Merge {
        return merge_map(field, patch, path, writer);
    }
    let mut new = Node::null();
    merge_map(&mut new, patch, path, writer)?;
    field.update(new.view());
    Ok(())
}

fn merge_map(
    field: &mut Node,
    patch: NodeRef<'_>,
    path: &mut Path,
    writer: &mut Writer<'_>,
) -> Result<()> {
    if field.view().is_null() {
        writer.write(field, path, Node::from(Mapping::new()).view())?;
    }
    for (key, value) in patch.fields().filter(|(key, _)| *key != DIRECTIVE) {
        if UNSUPPORTED
            .iter()
            .any(|directive| key.starts_with(directive))
        {
            return Err(writer.error(
                path,
                format!("`{key}` is not supported; use a null, `$patch` or a JSON patch"),
            ));
        }
        path.push(key);
        let deletes = |patch| Directive::of(patch) == Ok(Directive::Delete);
        let deletes_list = value
            .items()
            .any(|element| is_lone_directive(element) && deletes(element));
        if value.is_null()
            || deletes(value)
            || deletes_list && writer.rule_of(path) != ListRule::Whole
        {
            field.remove_at([key]);
        } else {
            merge_value(field.make_at([key])?, value, path, writer)?;
        }
        path.pop();
    }
    Ok(())
}

fn merge_list(
    field: &mut Node,
    patch: NodeRef<'_>,
    path: &mut Path,
    writer: &mut Writer<'_>,
) -> Result<()> {
    let mut replaces = false;
    for directive in patch.items().filter(|element| is_lone_directive(*element)) {
        match Directive::of(directive).map_err(|reason| writer.error(path, reason))? {
            Directive::Replace => replaces = true,
            Directive::Merge if writer.rule_of(path) != ListRule::Whole => {}
            _ => return Err(writer.error(path, WITHOUT_KEYS)),
        }
    }
    let given: Vec<_> = patch
        .items()
        .filter(|element| !is_lone_directive(*element))
        .collect();
    let rule = writer.rule_of(path);
    if rule == ListRule::Whole {
        if given.iter().any(|element| has_directive(*element)) {
            return Err(writer.error(path, WITHOUT_KEYS));
        } else if !replaces && writer.is_custom() {
            warn_of_dropped_maps(field.view(), &given, path, writer);
        }
        return writer.write(field, path, Node::from(Sequence::from_iter(given)).view());
    }
    let mut merged = if replaces {
        Node::null()
    } else {
        field.clone()
    };
    keyed::merge(
        merged.make_sequence()?.entries_mut(),
        &given,
        &rule,
        path,
        writer,
    )?;
    if replaces {
        field.update(merged.view());
    } else if field.view() != merged.view() {
        *field = merged;
    }
    Ok(())
}

const WITHOUT_KEYS: &str = "this list has no merge key, so it is replaced whole and cannot hold a directive; \
                            list it in `mergeKeys`, or use a JSON patch";

fn has_directive(value: NodeRef<'_>) -> bool {
    let is_directive =
        |key: &str| key == DIRECTIVE || UNSUPPORTED.iter().any(|other| key.starts_with(other));
    value
        .fields()
        .any(|(key, field)| is_directive(key) || has_directive(field))
        || value.items().any(has_directive)
}

/// The author of a patch for a custom workload often expects its containers to merge.
fn warn_of_dropped_maps(
    old: NodeRef<'_>,
    given: &[NodeRef<'_>],
    path: &Path,
    writer: &mut Writer<'_>,
) {
    let maps: Vec<_> = old.items().filter(|element| element.is_mapping()).collect();
    let is_kept = |map: &NodeRef<'_>| {
        map.get("name")
            .is_none_or(|name| given.iter().any(|new| new.get("name") == Some(name)))
    };
    if !given.is_empty() && (maps.len() > given.len() || !maps.iter().all(is_kept)) {
        let message = "the patch replaces this whole list, and so drops elements; list it in `mergeKeys` to merge \
                       it, or add the element `{$patch: replace}` if you mean that";
        writer.results.warning(message).at(writer.item, path);
    }
}
