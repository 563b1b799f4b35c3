//! Making references follow the items that a run has renamed.

use std::collections::{BTreeSet, HashMap};

use krm_fields::depends_on;
use krm_fields::references::{self, Reference};
use krm_sdk::yaml::NodeRef;
use krm_sdk::{Error, KubeObject, Result, Scope};

struct Rename {
    /// As it was before.
    item: KubeObject,
    new_name: String,
}

/// By old name.
#[derive(Default)]
pub(crate) struct Renames(HashMap<String, Vec<Rename>>);

fn own_namespace(item: &KubeObject) -> Option<&str> {
    item.namespace().filter(|namespace| !namespace.is_empty())
}

fn scope(item: &KubeObject) -> Option<Scope> {
    Scope::of(item.group(), item.kind())
}

impl Renames {
    pub(crate) fn add(&mut self, item: &KubeObject, new_name: &str) {
        self.0
            .entry(item.name().to_owned())
            .or_default()
            .push(Rename {
                item: item.clone(),
                new_name: new_name.to_owned(),
            });
    }

    fn of(&self, name: &str, kind: &str) -> impl Iterator<Item = &Rename> {
        self.0
            .get(name)
            .into_iter()
            .flatten()
            .filter(move |rename| rename.item.kind() == kind)
    }

    pub(crate) fn follow(&self, item: &mut KubeObject) -> Result<()> {
        let before = item.clone();
        references::of(&before, |_| true)
            .iter()
            .try_for_each(|reference| self.follow_one(reference, &before, item))?;
        depends_on::rewrite(item, |target| {
            let is_it = |rename: &&Rename| {
                let namespaces = own_namespace(&rename.item).zip(target.namespace.as_deref());
                rename.item.group() == target.group
                    && namespaces.is_none_or(|(own, named)| own == named)
            };
            let new_name = self
                .of(&target.name, &target.kind)
                .find(is_it)
                .map(|rename| rename.new_name.clone());
            new_name.into_iter().for_each(|name| target.name = name);
        })
    }

    fn follow_one(
        &self,
        reference: &Reference,
        referrer: &KubeObject,
        edited: &mut KubeObject,
    ) -> Result<()> {
        let text = |path| {
            referrer
                .at(path)
                .filter(|node| !node.is_null())
                .and_then(NodeRef::text)
                .filter(|text| !text.is_empty())
        };
        let given = reference.namespace.as_ref().and_then(text);
        let is_in_reach = |rename: &&Rename| match scope(&rename.item) {
            None => false,
            Some(Scope::Cluster) => true,
            _ if given.is_none() && scope(referrer) == Some(Scope::Cluster) => true,
            _ => {
                own_namespace(&rename.item).unwrap_or("default")
                    == given.or(own_namespace(referrer)).unwrap_or("default")
            }
        };
        let targets: Vec<&Rename> = self
            .of(text(&reference.name).unwrap_or_default(), reference.kind)
            .filter(is_in_reach)
            .collect();
        let Some(target) = targets.first() else {
            return Ok(());
        };
        edited.set_string(&reference.name, &target.new_name)?;

        let Some(beside) = reference.namespace.as_ref().filter(|_| given.is_none()) else {
            return Ok(());
        };
        let namespaces: BTreeSet<_> = targets
            .iter()
            .map(|rename| own_namespace(&rename.item).unwrap_or("default"))
            .collect();
        if namespaces.len() > 1 {
            let (name, places) = (target.item.name(), Vec::from_iter(namespaces).join(", "));
            let message = format!(
                "multiple namespaces have a {} `{name}`: {places}; add a `namespace` here",
                reference.kind
            );
            return Err(Error::new(message).at(referrer, &reference.name));
        }
        own_namespace(&target.item).map_or(Ok(()), |namespace| edited.set_string(beside, namespace))
    }
}
