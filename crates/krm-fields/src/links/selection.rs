//! The label selectors of a list, and what each of them selects.

use std::cell::OnceCell;

use foldhash::{HashMap, HashMapExt};
use krm_core::KubeObject;
use krm_core::yaml::{NodeRef, Path};

use super::index::{Resource, or_default};
use super::selector_sites::{Finder, Reach, SelectorRole, SelectorSite, Subject};
use super::{LabelSelector, Operator, of_source, text};
use crate::trail::{self, Turn};

/// The label that the API server gives every Namespace.
pub(super) const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// What a map of labels describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LabelledRole {
    /// A Pod, or the pods of a built-in workload.
    Template,
    /// The pods of a custom resource that has a template beside a selector that matches it.
    CustomTemplate,
    /// The pods that an operator makes from the `podMetadata` of a custom resource.
    OperatorPods,
    /// The resource itself.
    Resource,
}

/// A map of labels that a selector can match.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Labelled<'a> {
    /// The position of the resource that has it.
    pub source: usize,
    /// What it describes.
    pub role: LabelledRole,
    trail: Vec<Turn<'a>>,
    /// Sorted by key.
    labels: Vec<(&'a str, &'a str)>,
}

impl<'a> Labelled<'a> {
    pub(super) fn new(
        source: usize,
        role: LabelledRole,
        trail: Vec<Turn<'a>>,
        map: Option<NodeRef<'a>>,
    ) -> Self {
        // A null value is the empty string.
        let pairs = map.into_iter().flat_map(NodeRef::fields);
        let mut labels: Vec<_> = pairs
            .map(|(key, value)| (key, text(Some(value)).unwrap_or_default()))
            .collect();
        labels.sort_unstable();
        Self {
            source,
            role,
            trail,
            labels,
        }
    }

    /// The map's field, which may be absent.
    pub fn path(&self) -> Path {
        trail::to_path(&self.trail)
    }

    /// The value of a label.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        let position = self.labels.binary_search_by_key(&key, |label| label.0);
        Some(self.labels[position.ok()?].1)
    }
}

/// Maps of labels, with an index that spares a selector from testing them all.
#[derive(Debug)]
struct Pool<'a> {
    /// In the order of their sources.
    maps: Vec<Labelled<'a>>,
    /// The value, the key, the namespace and the number of the map, for each label, in that order.
    labels: Vec<(&'a str, &'a str, &'a str, usize)>,
    /// The namespace and the number of each map, in that order.
    namespaces: Vec<(&'a str, usize)>,
}

impl<'a> Pool<'a> {
    fn new(maps: Vec<Labelled<'a>>, resources: &[Resource<'a>]) -> Self {
        let (mut labels, mut namespaces) = (Vec::new(), Vec::new());
        for (number, map) in maps.iter().enumerate() {
            let namespace = resources[map.source].namespace;
            namespaces.push((namespace, number));
            labels.extend((map.labels.iter()).map(|&(key, value)| (value, key, namespace, number)));
        }
        labels.sort_unstable();
        namespaces.sort_unstable();
        Self {
            maps,
            labels,
            namespaces,
        }
    }

    fn in_namespace(&self, namespace: Option<&str>) -> &[(&'a str, usize)] {
        let Some(namespace) = namespace else {
            return &self.namespaces;
        };
        let rest = &self.namespaces[self.namespaces.partition_point(|each| each.0 < namespace)..];
        &rest[..rest.partition_point(|each| each.0 == namespace)]
    }

    /// The entries for one label, in one namespace or in all.
    fn with_label(
        &self,
        key: &str,
        value: &str,
        namespace: Option<&str>,
    ) -> &[(&'a str, &'a str, &'a str, usize)] {
        let order = |entry: &(&str, &str, &str, usize)| {
            let place = || namespace.map_or(std::cmp::Ordering::Equal, |own| entry.2.cmp(own));
            (entry.0, entry.1).cmp(&(value, key)).then_with(place)
        };
        let rest = &self.labels[self.labels.partition_point(|entry| order(entry).is_lt())..];
        &rest[..rest.partition_point(|entry| order(entry).is_eq())]
    }

    /// The maps that meet the selector's rarest requirement, in these namespaces or in all.
    fn candidates<'s>(
        &'s self,
        selector: &'s LabelSelector,
        namespaces: &[Option<&str>],
    ) -> Box<dyn Iterator<Item = &'s Labelled<'a>> + 's> {
        let positive = (selector.requirements.iter())
            .filter(|each| matches!(each.operator, Operator::Equals | Operator::In));
        let ranges = positive.map(|requirement| {
            let ranges = requirement.values.iter().flat_map(|value| {
                let in_each = namespaces.iter();
                in_each.map(|namespace| self.with_label(&requirement.key, value, *namespace))
            });
            ranges.collect::<Vec<_>>()
        });
        match ranges.min_by_key(|ranges| ranges.iter().map(|range| range.len()).sum::<usize>()) {
            Some(ranges) => Box::new(ranges.into_iter().flatten().map(|each| &self.maps[each.3])),
            None => {
                let ranges: Vec<_> = namespaces
                    .iter()
                    .map(|each| self.in_namespace(*each))
                    .collect();
                Box::new(ranges.into_iter().flatten().map(|each| &self.maps[each.1]))
            }
        }
    }
}

/// Every label selector in a list, and the pod templates and resources that they can match.
///
/// ```
/// use krm_fields::links::Selection;
///
/// let items = krm_sdk::KubeObject::parse_all("
/// {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}
/// ---
/// {apiVersion: v1, kind: Pod, metadata: {name: one, labels: {app: web}}}
/// ")?;
/// let selection = Selection::of(&items);
/// let selected: Vec<_> = selection.matches(&selection.selectors()[0]).collect();
/// assert_eq!(items[selected[0].source].name(), "one");
/// # Ok::<(), krm_sdk::Error>(())
/// ```
#[derive(Debug)]
pub struct Selection<'a> {
    items: &'a [KubeObject],
    pub(super) resources: Vec<Resource<'a>>,
    selectors: Vec<SelectorSite<'a>>,
    /// The empty selectors that look in chosen namespaces. Only [`of`](Self::of) finds them all.
    pub(super) catch_alls: Vec<SelectorSite<'a>>,
    pods: Pool<'a>,
    /// The resources' own labels, which few lists have a selector for.
    own_labels: OnceCell<Pool<'a>>,
}

impl<'a> Selection<'a> {
    /// Finds the selectors and pod templates of a list.
    pub fn of(items: &'a [KubeObject]) -> Self {
        Self::of_resources(items, items.iter().map(Resource::of).collect(), |_| None)
    }

    /// Whether any pods have the role [`LabelledRole::CustomTemplate`].
    pub fn has_custom_templates(&self) -> bool {
        let mut maps = self.pods.maps.iter();
        maps.any(|map| map.role == LabelledRole::CustomTemplate)
    }

    /// `known` gives another list's selection and a position in it, for an item that was read there.
    pub(super) fn of_resources<'k>(
        items: &'a [KubeObject],
        resources: Vec<Resource<'a>>,
        known: impl Fn(&KubeObject) -> Option<(&'k Self, usize)>,
    ) -> Self
    where
        'a: 'k,
    {
        let (mut selectors, mut labelled) =
            (Vec::<SelectorSite<'a>>::new(), Vec::<Labelled<'a>>::new());
        for (source, (item, resource)) in items.iter().zip(&resources).enumerate() {
            if let Some((known, old)) = known(item) {
                for site in of_source(&known.selectors, old, |site| site.source) {
                    selectors.push_mut(site.clone()).source = source;
                }
                for map in of_source(&known.pods.maps, old, |map| map.source) {
                    labelled.push_mut(map.clone()).source = source;
                }
                continue;
            }
            let mut finder = Finder {
                source,
                resource,
                trail: Vec::with_capacity(trail::USUAL_DEPTH),
                selectors: &mut selectors,
                labelled: &mut labelled,
            };
            if !resource.is_local {
                finder.find(item);
            }
        }
        let is_empty = |site: &mut SelectorSite<'_>| site.selector.requirements.is_empty();
        Self {
            items,
            catch_alls: selectors.extract_if(.., is_empty).collect(),
            selectors,
            pods: Pool::new(labelled, &resources),
            resources,
            own_labels: OnceCell::new(),
        }
    }

    /// The selectors that require something, in the order of their sources.
    pub fn selectors(&self) -> &[SelectorSite<'a>] {
        &self.selectors
    }

    /// What a selector matches. A workload's own selector is tested on its own template only.
    pub fn matches<'s>(
        &'s self,
        site: &'s SelectorSite<'a>,
    ) -> Box<dyn Iterator<Item = &'s Labelled<'a>> + 's> {
        let takes = |map: &&Labelled<'_>| site.selector.matches(|key| map.get(key));
        if site.role == SelectorRole::Own {
            let maps = &self.pods.maps;
            let own = maps.binary_search_by_key(&site.source, |map| map.source);
            return Box::new(own.ok().map(|at| &maps[at]).into_iter().filter(takes));
        }
        // What has no namespace will be applied beside the rest.
        let namespaces = match site.reach {
            Reach::Home("") => &[Some(""), Some("default")][..],
            Reach::Home(home) => &[Some(home), Some("")],
            _ => &[None],
        };
        let pods = || self.pods.candidates(&site.selector, namespaces);
        let resources = || self.own_labels().candidates(&site.selector, namespaces);
        let candidates: Box<dyn Iterator<Item = &Labelled<'a>>> = match site.subject {
            Subject::Pods => pods(),
            Subject::Kind(kind) => {
                Box::new(resources().filter(move |map| self.resources[map.source].kind == kind))
            }
            Subject::Anything => Box::new(
                pods()
                    .chain(resources())
                    .filter(|map| map.source != site.source),
            ),
        };
        let is_in_reach =
            |map: &&Labelled<'_>| self.reaches(&site.reach, self.resources[map.source].namespace);
        Box::new(candidates.filter(takes).filter(is_in_reach))
    }

    /// The numbers of the [`selectors`](Self::selectors), grouped so that those of one group match
    /// the same things. Asking once for each group keeps a list of many equal selectors linear.
    pub fn equal_selectors(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut known = HashMap::new();
        for (number, site) in self.selectors.iter().enumerate() {
            let group = match site.role {
                SelectorRole::Own => groups.len(),
                _ => *known
                    .entry((&site.selector, site.subject, &site.reach))
                    .or_insert(groups.len()),
            };
            if group == groups.len() {
                groups.push(Vec::new());
            }
            groups[group].push(number);
        }
        groups
    }

    fn reaches(&self, reach: &Reach<'_>, namespace: &str) -> bool {
        let name = or_default(namespace);
        match reach {
            Reach::Everywhere => true,
            Reach::Home(home) => namespace.is_empty() || or_default(home) == name,
            Reach::Chosen(listed, _) if listed.contains(&name) => true,
            Reach::Chosen(_, None) => false,
            Reach::Chosen(_, Some(chooser)) => {
                let pool = self.own_labels();
                let object = pool.with_label(NAME_LABEL, name, None).first();
                chooser.matches(|key| match key {
                    NAME_LABEL => Some(name),
                    _ => pool.maps[object?.3].get(key),
                })
            }
        }
    }

    fn own_labels(&self) -> &Pool<'a> {
        self.own_labels.get_or_init(|| {
            let mut maps = Vec::new();
            for (source, resource) in self.resources.iter().enumerate() {
                if resource.is_local {
                    continue;
                }
                let metadata = self.items[source].root().get("metadata");
                let labels = metadata.and_then(|map| map.get("labels"));
                let trail = ["metadata", "labels"].map(Turn::Key).to_vec();
                let mut map = Labelled::new(source, LabelledRole::Resource, trail, labels);
                if resource.kind == "Namespace" && resource.is_built_in {
                    map.labels.retain(|label| label.0 != NAME_LABEL);
                    map.labels.push((NAME_LABEL, resource.name));
                    map.labels.sort_unstable();
                }
                maps.push(map);
            }
            Pool::new(maps, &self.resources)
        })
    }
}
