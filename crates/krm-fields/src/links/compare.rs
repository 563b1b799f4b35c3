//! Learning which links a step has broken, whatever program it ran.

use std::rc::Rc;

use foldhash::{HashMap, HashMapExt, HashSet};
use krm_core::annotations::GENERATED_BY;
use krm_core::yaml::{NodeRef, Path};
use krm_core::{Code, Finding, KubeObject};

use super::index::Resource;
use super::of_source;
use super::reference::{Reference, Wanted};
use super::selection::LabelledRole;
use super::selector_sites::SelectorSite;
use super::state::{State, key};
use crate::trail;

/// A link that held before a step, and holds neither after it nor at the end.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Broken {
    /// The position of the resource that has the field, in the final list.
    pub source: usize,
    /// The field, in that resource.
    pub path: Path,
    /// The position of that resource in the list before the step.
    pub old_source: usize,
    /// The position of what the field led to, in the list before the step.
    pub old_target: usize,
    /// The position of the resource that has the field, in the list after the step.
    pub step_source: usize,
    /// The field, in that resource.
    pub step_path: Path,
    /// What the field led to, as the step left it. If the step removed it, as it was.
    pub target: KubeObject,
    /// Whether the field certainly was a link, and is still needed.
    pub is_certain: bool,
    /// What is wrong, with the name of the missing target.
    pub message: String,
}

/// The references and selectors that lead nowhere in the final list of a pipeline.
///
/// Only these can be broken links, since a later step has repaired any other. So a host keeps a
/// clone of the list before and after each step, which copies no text, and reads the links once, at
/// the end. [`broken_by`](Self::broken_by) then rules out most steps by their names alone,
/// and for the others scans only the resources that have changed since.
#[derive(Debug)]
pub struct Dangling<'a> {
    end: Rc<State<'a>>,
    /// The kinds that the dangling references want, by the name that they give.
    wanted: HashMap<String, HashSet<Wanted<'a>>>,
    has_selectors: bool,
}

impl<'a> Dangling<'a> {
    /// Reads the links of the final list.
    pub fn of(items: &'a [KubeObject]) -> Self {
        let end = Rc::new(State::of(items, None));
        let mut wanted: HashMap<_, HashSet<_>> = HashMap::new();
        for reference in end.dangling_references() {
            let kinds = wanted.entry(reference.name.to_string()).or_default();
            kinds.insert(reference.wanted.clone());
        }
        let has_selectors = end.dangling_selectors().next().is_some();
        Self {
            end,
            wanted,
            has_selectors,
        }
    }

    /// The links that the step from `before` to `after` broke for good. A field that the step removed
    /// or pointed elsewhere is none of them, unless the step renamed the field's target too.
    pub fn broken_by(&self, before: &'a [KubeObject], after: &'a [KubeObject]) -> Vec<Broken> {
        let is_missed = |item: &KubeObject| {
            self.wanted.get(item.name()).is_some_and(|kinds| {
                // The kind alone rules out most namesakes.
                let kind_alone = Resource::built_in(item.kind());
                kinds.iter().any(|kind| match kind {
                    Wanted::BuiltIn(_) if !kind.fits(&kind_alone) => false,
                    _ => !item.is_local_config() && kind.fits(&Resource::of(item)),
                })
            })
        };
        let has_references = !self.wanted.is_empty()
            && (before.iter().any(is_missed) || self.may_have_missed_a_rename(before, after));
        let mut broken = Vec::new();
        if has_references || self.has_selectors {
            let [before, after] =
                [before, after].map(|items| State::of(items, Some(Rc::clone(&self.end))));
            if has_references {
                self.broken_references(&before, &after, &mut broken);
            }
            if self.has_selectors {
                self.broken_selectors(&before, &after, &mut broken);
            }
        }
        broken
    }

    /// A quick test for a step that renamed something, when a dangling reference was different before it.
    fn may_have_missed_a_rename(&self, before: &[KubeObject], after: &[KubeObject]) -> bool {
        let mut pairs = before.iter().zip(after);
        if pairs.all(|(old, new)| old.is_same_version(new) || old.name() == new.name()) {
            return false;
        }
        let by_place: HashMap<_, _> = before.iter().map(|item| (item.place(), item)).collect();
        self.end.dangling_references().any(|reference| {
            let (item, path) = (&self.end.items[reference.source], reference.path());
            let old = by_place.get(&item.place());
            item.file().is_none() || old.is_some_and(|old| old.at(&path) != item.at(&path))
        })
    }

    /// A fault for each reference that names a generated ConfigMap as it would be without its hash.
    pub fn unhashed_names(&self) -> Vec<Finding> {
        let items = self.end.items;
        let mut generated: HashMap<_, Vec<_>> = HashMap::new();
        for item in items.iter().filter(|_| !self.wanted.is_empty()) {
            if let Some(name) = unhashed_name(item) {
                generated.entry(name).or_default().push(item);
            }
        }
        let mut found = Vec::new();
        for reference in self
            .end
            .dangling_references()
            .filter(|_| !generated.is_empty())
        {
            let source = &items[reference.source];
            let namespace = reference.namespace.as_deref().or(source.namespace());
            let is_in_reach = |map: &&&KubeObject| {
                map.namespace()
                    .zip(namespace)
                    .is_none_or(|(own, wanted)| own == wanted)
            };
            let mut namesakes = generated.get(&*reference.name).into_iter().flatten();
            if let Some(map) = namesakes.find(is_in_reach)
                && reference.is_certain()
                && reference.is_to_built_in("ConfigMap")
            {
                let message = format!(
                    "the ConfigMap `{}` is generated as `{}`, but this field lacks the hash; run the generator after \
                     the step that writes this field, and let its selectors take this resource",
                    reference.name,
                    map.name()
                );
                let finding = found.push_mut(Finding::fault(Code::UnhashedName, message));
                finding.unless_allowed_by(map).at(source, reference.path());
            }
        }
        found
    }

    fn broken_references(&self, before: &State<'_>, after: &State<'_>, broken: &mut Vec<Broken>) {
        let mut held = HashMap::new();
        for reference in before.links().references() {
            if let Some(target) = reference.target {
                held.insert(
                    (key(reference, reference.source), &reference.namespace),
                    target,
                );
            }
        }
        for reference in after.dangling_references() {
            let item = &after.items[reference.source];
            let Some(old_source) = before.origin_of(after, reference.source) else {
                continue;
            };
            let unchanged = held.get(&(key(reference, old_source), &reference.namespace));
            let missed = || missed_rename(reference, old_source, before, after);
            let Some(old_target) = unchanged.copied().or_else(missed) else {
                continue;
            };
            let Some(source) = self.end.position_of(item) else {
                continue;
            };
            let target = before.links().index.resources[old_target];
            let still_dangling = self.end.dangling_by_key().get(&key(reference, source));
            if let Some(path) = still_dangling {
                let (target_now, is_there) = fate_of(&before.items[old_target], after);
                let mut message = format!("this field no longer leads to {target}");
                if unchanged.is_none() {
                    message += ": both were changed, but to different names";
                }
                broken.push(Broken {
                    source,
                    // The same name may stand at several places of one list.
                    path: self.end.same_field(source, item, reference.path(), path),
                    old_source,
                    old_target,
                    step_source: reference.source,
                    step_path: reference.path(),
                    target: target_now,
                    is_certain: reference.is_certain() && (is_there || is_needed(reference, item)),
                    message,
                });
            }
        }
    }

    fn broken_selectors(&self, before: &State<'_>, after: &State<'_>, broken: &mut Vec<Broken>) {
        let mut dangling = after.dangling_selectors().peekable();
        if dangling.peek().is_none() {
            return;
        }
        let selection = before.selection();
        let mut old_sites: HashMap<_, Vec<_>> = HashMap::new();
        for site in selection.selectors() {
            let field = (site.source, trail::keys(&site.trail).collect::<Vec<_>>());
            old_sites.entry(field).or_default().push(site);
        }
        for site in dangling {
            let item = &after.items[site.source];
            let (Some(old_source), Some(source)) = (
                before.origin_of(after, site.source),
                self.end.position_of(item),
            ) else {
                continue;
            };
            let field = (old_source, trail::keys(&site.trail).collect());
            // A selector that only gained conditions was not pointed elsewhere.
            let is_kept = |old: &&&SelectorSite<'_>| {
                let now = &site.selector.requirements;
                (old.selector.requirements.iter()).all(|each| now.contains(each))
            };
            let mut earlier = old_sites.get(&field).into_iter().flatten().filter(is_kept);
            let Some(target) = earlier.next().and_then(|old| selection.matches(old).next()) else {
                continue;
            };
            let path = site.path();
            if self
                .end
                .dangling_selector_fields()
                .contains(&(source, path.clone()))
            {
                let pods = match target.role {
                    LabelledRole::Resource => "",
                    _ => "the pods of ",
                };
                let resource = selection.resources[target.source];
                let (target_now, is_there) = fate_of(&before.items[target.source], after);
                broken.push(Broken {
                    source,
                    step_source: site.source,
                    step_path: path.clone(),
                    path,
                    old_source,
                    old_target: target.source,
                    target: target_now,
                    // A policy or a rule of placement does no harm once its pods are gone.
                    is_certain: site.is_certain() && (is_there || item.kind() == "Service"),
                    message: format!("this selector no longer matches {pods}{resource}"),
                });
            }
        }
    }
}

/// The name that the entry of a generated ConfigMap has, if the ConfigMap's own name adds a hash.
pub fn unhashed_name(item: &KubeObject) -> Option<&str> {
    const HASH_LENGTH: usize = 10;
    let marker = (item.kind() == "ConfigMap").then(|| item.annotation(GENERATED_BY))??;
    let name = marker.rsplit('/').next()?;
    // A later step may have added a prefix or a suffix.
    let (_, rest) = item.name().split_once(&format!("{name}-"))?;
    (rest.len() >= HASH_LENGTH && !item.is_local_config()).then_some(name)
}

/// The position in `before` of what a dangling reference led to, if the step gave that resource one
/// new name and the reference another.
fn missed_rename(
    reference: &Reference<'_>,
    old_source: usize,
    before: &State<'_>,
    after: &State<'_>,
) -> Option<usize> {
    let old_ones = of_source(before.links().references(), old_source, |each| each.source);
    let new_ones = of_source(after.links().references(), reference.source, |each| {
        each.source
    });
    // Once a list has grown or changed its order, a place in it is no longer the same field.
    let is_moved =
        |old: &Reference<'_>| old.name == reference.name && old.wanted == reference.wanted;
    if old_ones.len() != new_ones.len() || old_ones.iter().any(is_moved) {
        return None;
    }
    let old = old_ones.iter().find(|old| {
        old.trail == reference.trail && old.form == reference.form && old.wanted == reference.wanted
    })?;
    let target = old.target?;
    let now = &after.items[after.origin_of(before, target)?];
    (now.name() != before.items[target].name() && now.name() != reference.name).then_some(target)
}

/// A resource as a step left it, and whether it still goes to a cluster.
fn fate_of(old: &KubeObject, after: &State<'_>) -> (KubeObject, bool) {
    match after
        .position_of(old)
        .map(|position| &after.items[position])
    {
        Some(new) => (new.clone(), !new.is_local_config()),
        None => (old.clone(), false),
    }
}

/// Whether a resource fails without the target. A grant for what is gone does no harm.
fn is_needed(reference: &Reference<'_>, item: &KubeObject) -> bool {
    let mut map = reference.path();
    map.pop();
    let is_optional = item.at(map.with("optional")).and_then(NodeRef::as_bool) == Some(true);
    let is_grant =
        trail::keys(&reference.trail).any(|key| matches!(key, "resourceNames" | "subjects"));
    !is_optional && !is_grant
}
