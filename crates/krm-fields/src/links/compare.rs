//! Learning which links a step has broken, whatever program it ran.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use krm_sdk::KubeObject;
use krm_sdk::yaml::Path;

use super::Links;
use super::index::Resource;
use super::reference::{Policy, Reference, Wanted};
use super::selection::{LabelledRole, Selection};
use super::selector_sites::SelectorSite;
use super::trail;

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
/// the end. [`broken_by`](Self::broken_by) then rules out most steps by their names alone.
#[derive(Debug)]
pub struct Dangling<'a> {
    end: State<'a>,
    /// The kinds that the dangling references want, by the name that they give.
    wanted: HashMap<String, HashSet<Wanted<'a>>>,
    has_selectors: bool,
}

impl<'a> Dangling<'a> {
    /// Reads the links of the final list.
    pub fn of(items: &'a [KubeObject]) -> Self {
        let end = State::of(items);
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
    pub fn broken_by(&self, before: &[KubeObject], after: &[KubeObject]) -> Vec<Broken> {
        let is_missed = |item: &KubeObject| {
            self.wanted.get(item.name()).is_some_and(|kinds| {
                let resource = Resource::of(item);
                !resource.is_local && kinds.iter().any(|kind| kind.fits(&resource))
            })
        };
        let has_references = !self.wanted.is_empty() && before.iter().any(is_missed);
        let mut broken = Vec::new();
        if has_references || self.has_selectors {
            let (before, after) = (State::of(before), State::of(after));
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

/// What identifies a reference across steps: its source, the keys of its field, and its name.
type ReferenceKey = (usize, String, String);

fn key(reference: &Reference<'_>, source: usize) -> ReferenceKey {
    let kind = match &reference.wanted {
        Wanted::BuiltIn(kind) | Wanted::Plural(kind) => kind,
        Wanted::Kind { kind, .. } => &**kind,
        Wanted::Suggested { stem, .. } => stem,
    };
    let field: Vec<_> = trail::keys(&reference.trail).chain([kind]).collect();
    (source, field.join("/"), reference.name.to_string())
}

/// The kind of a resource, with its name and namespace or with its place in a file.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Identity {
    Named([String; 4]),
    Placed([String; 3], usize),
}

/// Prefers the name within one package, since a step can also renumber the resources of a file.
fn identities(item: &KubeObject) -> impl Iterator<Item = Identity> {
    let (kind, package) = (item.kind(), item.package().unwrap_or_default());
    let name = [
        kind,
        package,
        item.namespace().unwrap_or_default(),
        item.name(),
    ];
    let named = (!item.name().is_empty()).then(|| Identity::Named(name.map(str::to_owned)));
    let place = item.file().zip(item.index());
    let placed = place
        .map(|(file, index)| Identity::Placed([kind, package, file].map(str::to_owned), index));
    named.into_iter().chain(placed)
}

/// One list. Each of its parts is worked out when it is first needed.
#[derive(Debug)]
struct State<'a> {
    items: &'a [KubeObject],
    links: OnceCell<Links<'a>>,
    selection: OnceCell<Selection<'a>>,
    positions: OnceCell<HashMap<Identity, usize>>,
    dangling_by_key: OnceCell<HashMap<ReferenceKey, Path>>,
    dangling_selector_fields: OnceCell<HashSet<(usize, Path)>>,
}

impl<'a> State<'a> {
    fn of(items: &'a [KubeObject]) -> Self {
        Self {
            items,
            links: OnceCell::new(),
            selection: OnceCell::new(),
            positions: OnceCell::new(),
            dangling_by_key: OnceCell::new(),
            dangling_selector_fields: OnceCell::new(),
        }
    }

    fn links(&self) -> &Links<'a> {
        self.links.get_or_init(|| Links::of(self.items))
    }

    fn selection(&self) -> &Selection<'a> {
        self.selection.get_or_init(|| match self.links.get() {
            Some(links) => Selection::of_resources(self.items, links.index.resources.clone()),
            None => Selection::of(self.items),
        })
    }

    fn dangling_references(&self) -> impl Iterator<Item = &Reference<'a>> {
        let references = self.links().references.iter();
        references.filter(|each| each.target.is_none() && each.policy != Policy::Namesake)
    }

    fn dangling_selectors(&self) -> impl Iterator<Item = &SelectorSite<'a>> {
        let selection = self.selection();
        (selection.selectors().iter()).filter(|site| selection.matches(site).next().is_none())
    }

    fn dangling_by_key(&self) -> &HashMap<ReferenceKey, Path> {
        self.dangling_by_key.get_or_init(|| {
            let references = self.dangling_references();
            references
                .map(|each| (key(each, each.source), each.path()))
                .collect()
        })
    }

    fn dangling_selector_fields(&self) -> &HashSet<(usize, Path)> {
        self.dangling_selector_fields.get_or_init(|| {
            let sites = self.dangling_selectors();
            sites.map(|site| (site.source, site.path())).collect()
        })
    }

    /// `path` if the resource at `position` has there what `earlier` has, and otherwise `fallback`.
    fn same_field(
        &self,
        position: usize,
        earlier: &KubeObject,
        path: Path,
        fallback: &Path,
    ) -> Path {
        if self.items[position].at(&path) == earlier.at(&path) {
            path
        } else {
            fallback.clone()
        }
    }

    /// Where this list has the resource that is at `position` one step later.
    fn origin_of(&self, later: &State<'_>, position: usize) -> Option<usize> {
        let item = &later.items[position];
        // A script that replaces all of `metadata` leaves neither the name nor the file. Then the
        // resource is the one of its kind that has vanished from the same position.
        self.position_of(item).or_else(|| {
            let old = self.items.get(position)?;
            (old.kind() == item.kind() && later.position_of(old).is_none()).then_some(position)
        })
    }

    /// Where this list has a resource of another list.
    fn position_of(&self, item: &KubeObject) -> Option<usize> {
        let positions = self.positions.get_or_init(|| {
            let numbered = self.items.iter().enumerate();
            let each = |(position, item)| identities(item).map(move |key| (key, position));
            numbered.flat_map(each).collect()
        });
        identities(item).find_map(|identity| positions.get(&identity).copied())
    }
}
