//! Making references follow a ConfigMap's new name.

use std::collections::HashMap;

use krm_fields::{FieldSpec, Walk, depends_on, references};
use krm_sdk::yaml::{NodeRef, Path, Step};
use krm_sdk::{KubeObject, Result};

use crate::configmap::{effective, is_config_map};
use crate::hash;

pub(crate) struct Rename {
    /// Empty for none.
    namespace: String,
    name: String,
}

impl Rename {
    pub(crate) fn new(namespace: &str, name: &str) -> Self {
        Self {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Renames {
    /// By base name, each with its rank.
    renames: HashMap<String, Vec<(usize, Rename)>>,
    count: usize,
    /// The namespaces in which a ConfigMap has a name.
    existing: HashMap<String, Vec<String>>,
}

impl Renames {
    pub(crate) fn add(&mut self, base_name: &str, rename: Rename) {
        self.count += 1;
        self.renames
            .entry(base_name.to_owned())
            .or_default()
            .push((self.count, rename));
    }

    pub(crate) fn follow(mut self, items: &mut [KubeObject], specs: &[FieldSpec]) -> Result<()> {
        for item in items
            .iter()
            .filter(|item| is_config_map(item) && !item.is_local_config())
        {
            self.existing
                .entry(item.name().to_owned())
                .or_default()
                .push(effective(item.namespace()).to_owned());
        }
        for item in items.iter_mut().filter(|item| !item.is_local_config()) {
            let before = item.clone();
            for (site, namespace) in sites(&before, specs) {
                if let Some(new) = before
                    .at(&site)
                    .and_then(NodeRef::text)
                    .and_then(|old| self.resolve(old, namespace))
                {
                    item.set_string(site, new)?;
                }
            }
            depends_on::rewrite(item, |target| {
                if target.group.is_empty()
                    && target.kind == "ConfigMap"
                    && target.namespace.is_some()
                {
                    let new = self.resolve(&target.name, target.namespace.as_deref());
                    new.into_iter()
                        .for_each(|new| new.clone_into(&mut target.name));
                }
            })?;
        }
        Ok(())
    }

    /// What a name becomes for a referrer in a namespace, or in every namespace for `None`.
    fn resolve(&self, name: &str, namespace: Option<&str>) -> Option<&str> {
        let is_here =
            |other: &str| namespace.is_none_or(|namespace| namespace == effective(Some(other)));
        if self
            .existing
            .get(name)
            .is_some_and(|namespaces| namespaces.iter().any(|other| is_here(other)))
        {
            return None;
        }
        let fitting = [Some(name), hash::strip(name)]
            .into_iter()
            .flatten()
            .filter_map(|base| self.renames.get(base));
        let in_reach = fitting
            .flatten()
            .filter(|(_, rename)| is_here(&rename.namespace) || rename.namespace.is_empty());
        in_reach
            .min_by_key(|(rank, rename)| (!is_here(&rename.namespace), *rank))
            .map(|(_, rename)| &*rename.name)
    }
}

/// The fields that may name a ConfigMap, each with the namespace to look in.
fn sites<'a>(item: &'a KubeObject, specs: &[FieldSpec]) -> Vec<(Path, Option<&'a str>)> {
    let own = (item.kind() != "ClusterRole").then(|| effective(item.namespace()));
    let built_in = references::of(item, |kind| kind == "ConfigMap").into_iter();
    let built_in = built_in.filter(|reference| !is_in_rule_about_others(item, &reference.name));
    let mut sites: Vec<_> = built_in
        .map(|reference| {
            (
                reference.name,
                reference
                    .namespace
                    .map_or(own, |beside| item.at(beside)?.as_str()),
            )
        })
        .collect();
    for spec in specs.iter().filter(|spec| spec.matches(item)) {
        for site in Walk::LENIENT
            .entering_lists()
            .sites(item, &spec.path)
            .unwrap_or_default()
        {
            match item.at(&site).filter(|node| node.is_sequence()) {
                Some(list) => {
                    sites.extend((0..list.len()).map(|index| (site.clone().with(index), own)))
                }
                None => sites.push((site, own)),
            }
        }
    }
    sites
}

fn is_in_rule_about_others(item: &KubeObject, site: &Path) -> bool {
    let [rule @ .., Step::Key(list), Step::Index(_)] = site.steps() else {
        return false;
    };
    let mut resources = item
        .at(Path::from(rule).with("resources"))
        .into_iter()
        .flat_map(NodeRef::items);
    list == "resourceNames"
        && !resources.any(|resource| matches!(resource.text(), Some("configmaps" | "*")))
}
