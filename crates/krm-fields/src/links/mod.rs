//! The links between the resources of a list: which field points at which resource.
//!
//! ```
//! use krm_fields::links::Links;
//! use krm_sdk::KubeObject;
//!
//! let items = KubeObject::parse_all("
//! {apiVersion: v1, kind: ServiceAccount, metadata: {name: pilot}}
//! ---
//! {apiVersion: v1, kind: Pod, metadata: {name: tug}, spec: {serviceAccountName: pilot}}
//! ")?;
//! let links = Links::of(&items);
//! let to_account: Vec<_> = links.pointing_at(0).collect();
//! assert_eq!(items[to_account[0].source].name(), "tug");
//! assert_eq!(to_account[0].path().to_string(), "spec.serviceAccountName");
//! # Ok::<(), krm_sdk::Error>(())
//! ```
//!
//! - [`Links`] has the references by name, and [`Selection`] has the label selectors.
//! - A function that renames or moves resources takes the `Links` of a copy of the list, makes its
//!   edits, and calls [`Links::follow`]. Cloning a list copies no text.
//! - A host that runs other people's functions uses [`Dangling`] to learn what a step broke.
//!
//! Resources are named by their position in the list. Local config is neither the source nor the
//! target of a link. To see the members of a `List`, wrap your function in
//! [`krm_core::with_list_members`].

mod annotations;
mod claims;
mod compare;
mod custom;
mod follow;
mod gone;
mod index;
mod mentions;
mod namespace_lists;
mod reference;
mod rewrite;
mod scan;
mod selection;
mod selector_sites;
mod state;
mod table;
mod text_mentions;
mod value_mentions;

use std::cell::OnceCell;

pub use krm_core::query::{LabelSelector, Operator, Requirement};
use krm_core::{KubeObject, Scope};

pub use self::compare::{Broken, Dangling, unhashed_name};
pub use self::follow::Followed;
use self::index::Index;
pub use self::reference::Reference;
pub use self::rewrite::{Edit, SETTER_MARK, apply_edits, has_setter_mark};
pub use self::selection::{Labelled, LabelledRole, Selection};
pub use self::selector_sites::{SelectorRole, SelectorSite};

/// Every reference by name in a list, each with the resource that it leads to.
#[derive(Debug)]
pub struct Links<'a> {
    items: &'a [KubeObject],
    index: Index<'a>,
    references: Vec<Reference<'a>>,
    /// Pairs of a target and a reference to it, in order.
    by_target: OnceCell<Vec<(usize, usize)>>,
}

impl<'a> Links<'a> {
    /// Finds and resolves the references of a list.
    pub fn of(items: &'a [KubeObject]) -> Self {
        Self::scanning(items, |index, source, found| {
            scan::find_references(index, source, &items[source], found);
        })
    }

    /// As [`of`](Self::of), where `scan` adds the references of the resource at a position.
    fn scanning(
        items: &'a [KubeObject],
        scan: impl Fn(&Index<'a>, usize, &mut Vec<Reference<'a>>),
    ) -> Self {
        let index = Index::of(items);
        let mut references = Vec::new();
        for source in 0..items.len() {
            scan(&index, source, &mut references);
        }
        index.resolve(&mut references);
        Self {
            items,
            index,
            references,
            by_target: OnceCell::new(),
        }
    }

    /// All references in the order of their sources, including those that point outside the list.
    pub fn references(&self) -> &[Reference<'a>] {
        &self.references
    }

    /// The references that lead to the resource at a position.
    pub fn pointing_at(&self, target: usize) -> impl Iterator<Item = &Reference<'a>> {
        let pairs = self.by_target.get_or_init(|| {
            let numbered = self.references.iter().enumerate();
            let mut pairs: Vec<_> = numbered
                .filter_map(|(number, reference)| Some((reference.target?, number)))
                .collect();
            pairs.sort_unstable();
            pairs
        });
        let start = pairs.partition_point(|pair| pair.0 < target);
        pairs[start..]
            .iter()
            .take_while(move |pair| pair.0 == target)
            .map(|pair| &self.references[pair.1])
    }

    /// The scope of the resource at a position, if Kubernetes or a CRD of the list defines its kind.
    pub fn scope(&self, position: usize) -> Option<Scope> {
        self.index.resources.get(position)?.scope
    }
}

/// The entries for the resource at `source`, in a list that is in the order of its sources.
fn of_source<T>(entries: &[T], source: usize, source_of: impl Fn(&T) -> usize) -> &[T] {
    let rest = &entries[entries.partition_point(|entry| source_of(entry) < source)..];
    &rest[..rest.partition_point(|entry| source_of(entry) == source)]
}

/// The text of a scalar that is neither null nor empty.
#[inline(always)]
fn text(node: Option<krm_core::yaml::NodeRef<'_>>) -> Option<&str> {
    let node = node?;
    node.text()
        .filter(|text| text.len() > "null".len() || !text.is_empty() && !node.is_null())
}
