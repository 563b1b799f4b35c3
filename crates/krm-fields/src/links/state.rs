//! The links and selectors of one list, for comparing with another version of that list.

use std::cell::OnceCell;
use std::num::NonZeroU64;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use krm_core::KubeObject;
use krm_core::yaml::Path;

use super::index::Resource;
use super::reference::{Policy, Reference, Wanted};
use super::selection::Selection;
use super::selector_sites::SelectorSite;
use super::{Links, of_source, scan};
use crate::trail;

/// What identifies a reference across steps: its source, the keys of its field, and its name.
pub(super) type ReferenceKey = (usize, String, String);

pub(super) fn key(reference: &Reference<'_>, source: usize) -> ReferenceKey {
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
pub(super) struct State<'a> {
    /// A later version, whose scans serve for each resource that has not changed since.
    known: Option<Rc<Self>>,
    by_stamp: OnceCell<HashMap<NonZeroU64, usize>>,
    pub(super) items: &'a [KubeObject],
    links: OnceCell<Links<'a>>,
    selection: OnceCell<Selection<'a>>,
    positions: OnceCell<HashMap<Identity, usize>>,
    dangling_by_key: OnceCell<HashMap<ReferenceKey, Path>>,
    dangling_selector_fields: OnceCell<HashSet<(usize, Path)>>,
}

impl<'a> State<'a> {
    pub(super) fn of(items: &'a [KubeObject], known: Option<Rc<Self>>) -> Self {
        Self {
            items,
            known,
            by_stamp: OnceCell::new(),
            links: OnceCell::new(),
            selection: OnceCell::new(),
            positions: OnceCell::new(),
            dangling_by_key: OnceCell::new(),
            dangling_selector_fields: OnceCell::new(),
        }
    }

    /// The known version and the item's position there, if it has the very same item.
    fn known_position(&self, item: &KubeObject) -> Option<(&Self, usize)> {
        let known = self.known.as_deref()?;
        let by_stamp = known.by_stamp.get_or_init(|| {
            let numbered = known.items.iter().enumerate();
            numbered
                .filter_map(|(at, item)| Some((item.stamp_number()?, at)))
                .collect()
        });
        Some((known, *by_stamp.get(&item.stamp_number()?)?))
    }

    pub(super) fn links(&self) -> &Links<'a> {
        self.links.get_or_init(|| {
            Links::scanning(self.items, |index, source, found| {
                let item = &self.items[source];
                // What such a binding's parameters are depends on its policy too.
                let known = self
                    .known_position(item)
                    .filter(|_| !item.kind().ends_with("PolicyBinding"));
                let Some((known, old)) = known else {
                    return scan::find_references(index, source, item, found);
                };
                for reference in of_source(known.links().references(), old, |each| each.source) {
                    found.push(Reference {
                        source,
                        target: None,
                        possible_target: None,
                        is_ambiguous: false,
                        ..reference.clone()
                    });
                }
            })
        })
    }

    pub(super) fn selection(&self) -> &Selection<'a> {
        self.selection.get_or_init(|| {
            let resources = match self.links.get() {
                Some(links) => links.index.resources.clone(),
                None => self.items.iter().map(Resource::of).collect(),
            };
            Selection::of_resources(self.items, resources, |item| {
                let (known, old) = self.known_position(item)?;
                Some((known.selection(), old))
            })
        })
    }

    pub(super) fn dangling_references(&self) -> impl Iterator<Item = &Reference<'a>> {
        let references = self.links().references.iter();
        references.filter(|each| each.target.is_none() && each.policy != Policy::Namesake)
    }

    pub(super) fn dangling_selectors(&self) -> impl Iterator<Item = &SelectorSite<'a>> {
        let selection = self.selection();
        (selection.selectors().iter()).filter(|site| selection.matches(site).next().is_none())
    }

    pub(super) fn dangling_by_key(&self) -> &HashMap<ReferenceKey, Path> {
        self.dangling_by_key.get_or_init(|| {
            let references = self.dangling_references();
            references
                .map(|each| (key(each, each.source), each.path()))
                .collect()
        })
    }

    pub(super) fn dangling_selector_fields(&self) -> &HashSet<(usize, Path)> {
        self.dangling_selector_fields.get_or_init(|| {
            let sites = self.dangling_selectors();
            sites.map(|site| (site.source, site.path())).collect()
        })
    }

    /// `path` if the resource at `position` has there what `earlier` has, and otherwise `fallback`.
    pub(super) fn same_field(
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
    pub(super) fn origin_of(&self, later: &State<'_>, position: usize) -> Option<usize> {
        let item = &later.items[position];
        // A script that replaces all of `metadata` leaves neither the name nor the file. Then the
        // resource is the one of its kind that has vanished from the same position.
        self.position_of(item).or_else(|| {
            let old = self.items.get(position)?;
            (old.kind() == item.kind() && later.position_of(old).is_none()).then_some(position)
        })
    }

    /// Where this list has a resource of another list.
    pub(super) fn position_of(&self, item: &KubeObject) -> Option<usize> {
        let positions = self.positions.get_or_init(|| {
            let numbered = self.items.iter().enumerate();
            let each = |(position, item)| identities(item).map(move |key| (key, position));
            numbered.flat_map(each).collect()
        });
        identities(item).find_map(|identity| positions.get(&identity).copied())
    }
}
