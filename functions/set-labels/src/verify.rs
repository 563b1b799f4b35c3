//! Comparing what each selector matches after the edit with what it matched before.

use std::collections::{HashMap, HashSet};

use krm_fields::links::{Labelled, LabelledRole, Selection, SelectorRole, SelectorSite};
use krm_sdk::{Code, Context, KubeObject, Result, Results};

use crate::{Label, new_value};

/// A map of labels, by the position of its resource and whether it is that resource's own.
type MapId = (usize, bool);

fn id(map: &Labelled<'_>) -> MapId {
    (map.source, map.role == LabelledRole::Resource)
}

fn tests_a_label(site: &SelectorSite<'_>, labels: &[Label<'_>]) -> bool {
    let mut requirements = site.selector.requirements.iter();
    requirements.any(|requirement| new_value(labels, &requirement.key).is_some())
}

/// Whether a selector tests one of the labels. Any other can only gain labels that all its pods gain too.
pub(crate) fn is_needed(before: &Selection<'_>, labels: &[Label<'_>]) -> bool {
    before
        .selectors()
        .iter()
        .any(|site| tests_a_label(site, labels))
}

/// Reports each selector that lost something that it matched, or that now takes other pods too.
pub(crate) fn report_changed_matches(
    context: &Context,
    before: &Selection<'_>,
    items: &[KubeObject],
    labels: &[Label<'_>],
    warnings: &mut Results,
) -> Result<()> {
    let after = Selection::of(items);
    let after_groups = after.equal_selectors();
    let mut group_at = HashMap::new();
    for (group, numbers) in after_groups.iter().enumerate() {
        for site in numbers.iter().map(|&number| &after.selectors()[number]) {
            group_at.insert((site.source, site.path()), group);
        }
    }

    let mut matches_after: HashMap<usize, (Vec<MapId>, HashSet<MapId>)> = HashMap::new();
    let mut found = Vec::new();
    for numbers in before.equal_selectors() {
        context.check_deadline()?;
        let first = &before.selectors()[numbers[0]];
        if !tests_a_label(first, labels) {
            continue;
        }
        let old: Vec<MapId> = before.matches(first).map(id).collect();
        let mut differences = HashMap::new();
        for number in numbers.into_iter().filter(|_| !old.is_empty()) {
            let site = &before.selectors()[number];
            let Some(&group) = group_at.get(&(site.source, site.path())) else {
                continue;
            };
            let (new, new_set) = matches_after.entry(group).or_insert_with(|| {
                let site = &after.selectors()[after_groups[group][0]];
                let new: Vec<_> = after.matches(site).map(id).collect();
                (new.clone(), new.into_iter().collect())
            });
            let (lost, gained) = *differences.entry(group).or_insert_with(|| {
                let old_set: HashSet<_> = old.iter().collect();
                let lost = old.iter().find(|map| !new_set.contains(map));
                (
                    lost.copied(),
                    new.iter().find(|map| !old_set.contains(map)).copied(),
                )
            });
            if let Some(lost) = lost {
                let message = format!(
                    "with the new labels this selector no longer matches {}; change the selector, or use another key",
                    describe(items, lost)
                );
                found.push((number, message, site.is_certain()));
            } else if let Some(gained) = gained.filter(|_| site.role == SelectorRole::Pods) {
                let message = format!(
                    "with the new labels this selector also matches {}; use a key that does not tell these pods apart",
                    describe(items, gained)
                );
                found.push((number, message, false));
            }
        }
    }
    found.sort();
    for (number, message, is_broken) in found {
        let site = &before.selectors()[number];
        let finding = if is_broken {
            warnings.fault(Code::BrokenLink, message)
        } else {
            warnings.warning(message).coded(Code::DoubtfulLink)
        };
        finding.at(&items[site.source], site.path());
    }
    Ok(())
}

fn describe(items: &[KubeObject], (position, is_own): MapId) -> String {
    let (item, pods) = (&items[position], if is_own { "" } else { "the pods of " });
    format!("{pods}{} `{}`", item.kind(), item.name())
}
