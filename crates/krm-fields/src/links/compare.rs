//! Learning which links a step has broken, whatever program it ran.

use std::rc::Rc;

use foldhash::{HashMap, HashMapExt, HashSet};
use krm_core::KubeObject;
use krm_core::yaml::Path;

use super::index::Resource;
use super::reference::Wanted;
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
    /// or pointed elsewhere is none of them.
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
        let has_references = !self.wanted.is_empty() && before.iter().any(is_missed);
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
            let Some(&old_target) = held.get(&(key(reference, old_source), &reference.namespace))
            else {
                continue;
            };
            let Some(source) = self.end.position_of(item) else {
                continue;
            };
            let target = before.links().index.resources[old_target];
            let still_dangling = self.end.dangling_by_key().get(&key(reference, source));
            if let Some(path) = still_dangling {
                broken.push(Broken {
                    source,
                    // The same name may stand at several places of one list.
                    path: self.end.same_field(source, item, reference.path(), path),
                    old_source,
                    old_target,
                    message: format!("this field no longer leads to {target}"),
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
                broken.push(Broken {
                    source,
                    path,
                    old_source,
                    old_target: target.source,
                    message: format!("this selector no longer matches {pods}{resource}"),
                });
            }
        }
    }
}
