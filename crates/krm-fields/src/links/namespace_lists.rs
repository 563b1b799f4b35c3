//! Following a move in the fields that say in which namespaces a selector looks.

use std::collections::{BTreeMap, BTreeSet};

use krm_core::yaml::{NodeRef, Path, Step};
use krm_core::{KubeObject, Result};

use super::gone::is_the_clusters;
use super::index::{Resource, or_default};
use super::selection::{NAME_LABEL, Selection};
use super::selector_sites::{Reach, Subject};
use super::{Links, has_setter_mark, text};

/// The namespaces that a selector's matches have moved between.
#[derive(Default)]
struct Moves<'a> {
    successors: BTreeMap<&'a str, &'a str>,
    /// Those in which it still has a match.
    kept: BTreeSet<&'a str>,
}

/// Lets each selector look where the resources that it matched are now. Returns how many fields changed.
pub(super) fn follow(
    links: &Links<'_>,
    after: &[Resource<'_>],
    items: &mut [KubeObject],
) -> Result<usize> {
    let before = &links.index.resources;
    if !links.items.iter().zip(before).any(may_choose_namespaces) {
        return Ok(0);
    }
    let mut renamed = Moves::default();
    for (old, new) in before.iter().zip(after) {
        if old.kind == "Namespace"
            && old.is_built_in
            && old.name != new.name
            && !is_the_clusters(old.name)
        {
            renamed.successors.insert(old.name, new.name);
        }
    }
    let (selection, mut count) = (Selection::of(links.items), 0);
    for site in selection.selectors().iter().chain(&selection.catch_alls) {
        let item = &mut items[site.source];
        if site.subject == Subject::Kind("Namespace") {
            let fields = names_in_selector(item, &site.path(), &["In", "NotIn"]);
            count += renamed.apply(item, fields)?;
        } else if let Reach::Chosen(..) = site.reach {
            let mut moves = Moves::default();
            for matched in selection.matches(site) {
                let [old, new] = [before[matched.source], after[matched.source]]
                    .map(|it| or_default(it.namespace));
                // In a namespace such as kube-system, an empty selector is there for the cluster's own pods.
                let means_others = site.selector.requirements.is_empty() && is_the_clusters(old);
                if old == new {
                    moves.kept.insert(old);
                } else if !means_others {
                    moves.successors.insert(old, new);
                }
            }
            let mut term = site.path();
            term.pop();
            let chooser = term.clone().with("namespaceSelector");
            let mut fields = names_in_selector(item, &chooser, &["In"]);
            fields.extend(elements(item, &term.with("namespaces")));
            fields.extend(elements(item, &chooser.with("matchNames")));
            count += moves.apply(item, fields)?;
        }
    }
    Ok(count)
}

/// A quick test that spares most lists the search for selectors.
fn may_choose_namespaces((item, resource): (&KubeObject, &Resource<'_>)) -> bool {
    let mut pods = item.root().get("spec");
    for key in ["jobTemplate", "template"] {
        pods = pods.and_then(|spec| spec.get(key)?.get("spec")).or(pods);
    }
    let kind = resource.kind;
    kind.ends_with("Monitor")
        || kind.ends_with("WebhookConfiguration")
        || kind == "NetworkPolicy"
        || pods.is_some_and(|spec| spec.get("affinity").is_some())
}

fn elements(item: &KubeObject, list: &Path) -> Vec<Path> {
    let count = item.at(list).map_or(0, |list| list.items().count());
    (0..count).map(|index| list.clone().with(index)).collect()
}

/// The fields in which a selector for Namespaces can name one.
fn names_in_selector(item: &KubeObject, selector: &Path, operators: &[&str]) -> Vec<Path> {
    let mut fields = vec![selector.clone().with("matchLabels").with(NAME_LABEL)];
    for expression in elements(item, &selector.clone().with("matchExpressions")) {
        let field = |key| text(item.at(&expression)?.get(key));
        if field("key") == Some(NAME_LABEL)
            && field("operator").is_some_and(|it| operators.contains(&it))
        {
            fields.extend(elements(item, &expression.with("values")));
        }
    }
    fields
}

impl Moves<'_> {
    fn apply(&self, item: &mut KubeObject, fields: Vec<Path>) -> Result<usize> {
        let mut count = 0;
        // From the end, so that a removed element shifts none that is still to come.
        for field in fields.into_iter().rev() {
            let moved = text(item.at(&field)).and_then(|old| self.successors.get_key_value(old));
            let Some((old, &new)) = moved.filter(|_| !has_setter_mark(item, &field)) else {
                continue;
            };
            let mut list = field.clone();
            let is_element = matches!(list.pop(), Some(Step::Index(_)));
            let is_listed = item
                .at(&list)
                .into_iter()
                .flat_map(NodeRef::items)
                .any(|each| each.text() == Some(new));
            match (self.kept.contains(old), is_listed) {
                (false, false) => item.set_string(field, new)?,
                (false, true) => drop(item.remove(field)),
                (true, false) if is_element => item.edit_tree(|root| {
                    root.make_at(list)?.make_sequence()?.push(new);
                    Ok(())
                })?,
                (true, _) => continue,
            }
            count += 1;
        }
        Ok(count)
    }
}
