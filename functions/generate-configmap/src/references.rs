//! Making references follow a ConfigMap's new name.

use std::collections::{HashMap, HashSet};

use krm_fields::links::{self, Edit, Links};
use krm_fields::{FieldSpec, Walk};
use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Context, KubeObject, Result, Results, Scope};

use crate::configmap::{effective, is_config_map};
use crate::hash;

/// The new names that one base name has. Each has a rank, and the earliest that fits is taken.
#[derive(Default)]
struct NewNames {
    first: Option<(usize, String)>,
    by_namespace: HashMap<String, (usize, String)>,
    without_namespace: Option<(usize, String)>,
}

#[derive(Default)]
pub(crate) struct Renames {
    by_base_name: HashMap<String, NewNames>,
    count: usize,
    /// The namespaces in which a ConfigMap has a name.
    existing: HashMap<String, HashSet<String>>,
}

impl Renames {
    /// The namespace is empty for none.
    pub(crate) fn add(&mut self, base_name: &str, namespace: &str, new_name: &str) {
        self.count += 1;
        let ranked = (self.count, new_name.to_owned());
        let names = self.by_base_name.entry(base_name.to_owned()).or_default();
        names.first.get_or_insert_with(|| ranked.clone());
        if namespace.is_empty() {
            names
                .without_namespace
                .get_or_insert_with(|| ranked.clone());
        }
        let namespace = effective(Some(namespace)).to_owned();
        names.by_namespace.entry(namespace).or_insert(ranked);
    }

    pub(crate) fn follow(
        mut self,
        context: &Context,
        items: &mut [KubeObject],
        specs: &[FieldSpec],
        results: &mut Results,
    ) -> Result<()> {
        for item in items.iter().filter(|item| !item.is_local_config()) {
            if is_config_map(item) {
                let namespaces = self.existing.entry(item.name().to_owned()).or_default();
                namespaces.insert(effective(item.namespace()).to_owned());
            }
        }
        // The user's fields come first, so that they get no warning below.
        for item in items.iter_mut().filter(|item| !item.is_local_config()) {
            context.check_deadline()?;
            let before = item.clone();
            for site in further_sites(&before, specs) {
                let old = before.at(&site).and_then(NodeRef::text);
                let home = (before.kind() != "ClusterRole").then(|| effective(before.namespace()));
                if let Some(new) = old.and_then(|old| self.resolve(old, home)) {
                    item.set_string(site, new)?;
                }
            }
        }

        let before = items.to_vec();
        let links = Links::of(&before);
        let mut edits = Vec::new();
        for reference in links.references() {
            context.check_deadline()?;
            if !reference.is_to_built_in("ConfigMap") {
                continue;
            }
            let home = (links.scope(reference.source) != Some(Scope::Cluster))
                .then(|| effective(before[reference.source].namespace()));
            if let Some(new) =
                self.resolve(&reference.name, reference.namespace.as_deref().or(home))
                && new != reference.name
            {
                edits.push(Edit::rename(reference, new));
            }
        }
        links::apply_edits(&edits, items, "nameReferences", results)?;

        let mut old_names = Vec::new();
        let mut old_by_new: HashMap<&str, Vec<&str>> = HashMap::new();
        for (old, names) in &self.by_base_name {
            for (_, new) in names.by_namespace.values() {
                old_by_new.entry(new).or_default().push(old);
            }
        }
        for (position, item) in before
            .iter()
            .enumerate()
            .filter(|(_, item)| is_config_map(item))
        {
            old_names.extend(
                old_by_new
                    .get(item.name())
                    .into_iter()
                    .flatten()
                    .map(|&old| (old, position)),
            );
        }
        links.warn_of_old_names(context, items, &old_names, "nameReferences", results)
    }

    /// What a name becomes for a referrer in a namespace, or in every namespace for `None`.
    fn resolve(&self, name: &str, namespace: Option<&str>) -> Option<&str> {
        let places = self.existing.get(name);
        if places.is_some_and(|places| namespace.is_none_or(|here| places.contains(here))) {
            return None;
        }
        let bases = [Some(name), hash::strip(name)].into_iter().flatten();
        let fitting = bases.filter_map(|base| self.by_base_name.get(base));
        let here = fitting.clone().filter_map(|names| match namespace {
            Some(namespace) => names.by_namespace.get(namespace),
            None => names.first.as_ref(),
        });
        let anywhere = fitting.filter_map(|names| names.without_namespace.as_ref());
        let (_, new) = here.min().or_else(|| anywhere.min())?;
        Some(new)
    }
}

/// The fields that `nameReferences` adds. A path may end at a list of names.
fn further_sites(item: &KubeObject, specs: &[FieldSpec]) -> Vec<Path> {
    let mut sites = Vec::new();
    for spec in specs.iter().filter(|spec| spec.matches(item)) {
        let walk = Walk::LENIENT.entering_lists();
        for site in walk.sites(item, &spec.path).unwrap_or_default() {
            match item.at(&site).filter(|node| node.is_sequence()) {
                Some(list) => sites.extend((0..list.len()).map(|index| site.clone().with(index))),
                None => sites.push(site),
            }
        }
    }
    sites
}
