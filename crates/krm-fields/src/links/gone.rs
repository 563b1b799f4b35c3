//! The names and namespaces that a step has taken away.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use krm_core::yaml::{NodeRef, Path};
use krm_core::{KubeObject, Scope};

use super::Links;
use super::index::{Resource, or_default};
use super::selection::NAME_LABEL;

/// The home of a cluster-scoped resource, whose text can mean a name in any namespace.
pub(super) const EVERYWHERE: &str = "*";

/// Whether the namespace is one that every cluster has, and that no package owns.
pub(super) fn is_the_clusters(namespace: &str) -> bool {
    matches!(
        namespace,
        "default" | "kube-system" | "kube-public" | "kube-node-lease"
    )
}

/// A resource whose name or namespace has changed.
#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    pub(super) old: Resource<'a>,
    pub(super) new: Resource<'a>,
}

impl Change<'_> {
    pub(super) fn is_rename(&self) -> bool {
        self.old.name != self.new.name
    }

    fn describe(&self) -> String {
        let Resource {
            name, namespace, ..
        } = self.new;
        if self.is_rename() {
            format!("names {}, which is now called `{name}`", self.old)
        } else {
            format!("names {}, which is now in `{namespace}`", self.old)
        }
    }
}

/// A namespace that resources have left.
struct Left<'a> {
    successor: &'a str,
    /// Whether text that names this namespace is probably out of date.
    is_abandoned: bool,
    /// Whether a Role has left, which a program's flag may rely on.
    lost_a_role: bool,
}

/// The names and namespaces that a step has taken away.
pub(super) struct Gone<'a> {
    items: &'a [KubeObject],
    pub(super) after: &'a [Resource<'a>],
    changes: Vec<Change<'a>>,
    /// The numbers of the changes, by old name and old namespace. Most texts need none of these cells.
    by_old_name: OnceCell<Vec<usize>>,
    /// The values of labels and the names that resources have now. Such a word has another meaning.
    words_in_use: OnceCell<HashSet<&'a str>>,
    /// The kind, name and namespace of every resource now.
    present: OnceCell<HashSet<(&'a str, &'a str, &'a str)>>,
    left: HashMap<&'a str, Left<'a>>,
    /// The namespaces in which references expect the resources that have none.
    expected: HashSet<&'a str>,
    /// A quick test that rules out most words.
    old_names: OnceCell<HashSet<&'a str>>,
    pub(super) has_renames: bool,
}

impl<'a> Gone<'a> {
    /// `after` has the resources of `items` as they are now.
    pub(super) fn of(
        items: &'a [KubeObject],
        after: &'a [Resource<'a>],
        changes: impl Iterator<Item = Change<'a>>,
    ) -> Self {
        let mut gone = Self {
            items,
            after,
            changes: Vec::new(),
            by_old_name: OnceCell::new(),
            words_in_use: OnceCell::new(),
            present: OnceCell::new(),
            left: HashMap::default(),
            expected: HashSet::default(),
            old_names: OnceCell::new(),
            has_renames: false,
        };
        changes.for_each(|change| gone.add(change));
        gone
    }

    pub(super) fn between(links: &'a Links<'a>, after: &'a [Resource<'a>]) -> Self {
        let before = &links.index.resources;
        let pairs = before.iter().zip(after);
        let changed = pairs.filter(|(old, new)| {
            !old.is_local && (old.name, old.namespace) != (new.name, new.namespace)
        });
        let mut gone = Self::of(
            links.items,
            after,
            changed.map(|(&old, &new)| Change { old, new }),
        );
        if gone.is_empty() {
            return gone;
        }
        for reference in &links.references {
            if let (Some(target), Some(named)) = (reference.target, &reference.namespace)
                && before[target].namespace.is_empty()
                && before[target].scope == Some(Scope::Namespaced)
            {
                gone.expected.insert(named);
                gone.leave(named, &before[target], after[target].namespace);
            }
        }
        for resource in after.iter().filter(|resource| !resource.is_local) {
            if let Some(left) = gone.left.get_mut(resource.namespace) {
                // The one binding that must stay in kube-system does not keep that namespace in use.
                left.is_abandoned &= resource.kind == "RoleBinding";
            }
        }
        gone
    }

    /// The changes of the resources that had a name, in any namespace or in one, which is empty for none.
    fn changes_of(&self, name: &str, namespace: Option<&str>) -> impl Iterator<Item = Change<'a>> {
        let old_name = |at: &usize| (self.changes[*at].old.name, self.changes[*at].old.namespace);
        let sorted = self.by_old_name.get_or_init(|| {
            let mut positions: Vec<_> = (0..self.changes.len()).collect();
            positions.sort_by_key(old_name);
            positions
        });
        let start =
            sorted.partition_point(|at| old_name(at) < (name, namespace.unwrap_or_default()));
        let fitting = (sorted[start..].iter()).take_while(move |at| {
            let (old, home) = old_name(at);
            old == name && namespace.is_none_or(|wanted| wanted == home)
        });
        fitting.map(|&at| self.changes[at])
    }

    fn is_present(&self, kind: &str, name: &str, namespace: &str) -> bool {
        let present = self.present.get_or_init(|| {
            let resources = self.after.iter().filter(|each| !each.is_local);
            resources
                .map(|each| (each.kind, each.name, each.namespace))
                .collect()
        });
        present.contains(&(kind, name, namespace))
    }

    /// Whether a word can hardly mean anything but the resource or the namespace that had it as its name.
    pub(super) fn is_distinctive(&self, word: &str) -> bool {
        const ORDINARY: [&str; 24] = [
            "admin",
            "all",
            "api",
            "app",
            "auto",
            "backend",
            "cache",
            "cluster",
            "config",
            "data",
            "default",
            "dev",
            "frontend",
            "http",
            "local",
            "main",
            "metrics",
            "none",
            "prod",
            "production",
            "staging",
            "standard",
            "system",
            "test",
        ];
        let in_use = self.words_in_use.get_or_init(|| {
            let mut words: HashSet<_> = self
                .after
                .iter()
                .filter(|each| !each.is_local)
                .map(|each| each.name)
                .collect();
            let maps = [
                "metadata.labels",
                "spec.template.metadata.labels",
                "spec.selector",
            ]
            .map(Path::from);
            for item in self.items {
                let labels = maps
                    .iter()
                    .filter_map(|path| item.follow(path))
                    .flat_map(NodeRef::fields);
                words.extend(
                    labels
                        .filter(|(key, _)| *key != NAME_LABEL)
                        .filter_map(|(_, value)| value.text()),
                );
            }
            words
        });
        word.len() > 3
            && word.starts_with(char::is_alphabetic)
            && !ORDINARY.contains(&word)
            && !in_use.contains(word)
    }

    fn add(&mut self, change: Change<'a>) {
        let Change { old, new } = change;
        if old.kind == "Namespace" && old.is_built_in {
            self.leave(old.name, &old, new.name);
        } else {
            self.leave(old.namespace, &old, new.namespace);
            self.has_renames |= change.is_rename();
        }
        self.changes.push(change);
    }

    fn leave(&mut self, namespace: &'a str, resource: &Resource<'_>, successor: &'a str) {
        if namespace.is_empty() || successor.is_empty() || namespace == successor {
            return;
        }
        let left = self.left.entry(namespace).or_insert(Left {
            successor,
            is_abandoned: false,
            lost_a_role: false,
        });
        // Installs put a Role into the cluster's own namespaces to read what others keep there.
        let is_rbac = matches!(resource.kind, "Role" | "RoleBinding");
        left.is_abandoned |= !(is_the_clusters(namespace) && is_rbac);
        left.lost_a_role |= resource.kind == "Role";
    }

    pub(super) fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Where the resources of a namespace have gone.
    pub(super) fn successor_of(&self, namespace: &str) -> Option<&'a str> {
        Some(self.left.get(namespace)?.successor)
    }

    /// Words of which every mention has one, unless there are too many to search for.
    pub(super) fn telltale_words(&self) -> Option<Vec<&'a str>> {
        const FEW: usize = 8;
        let mut words = Vec::new();
        let of_changes = self
            .changes
            .iter()
            .map(|change| match change.old.namespace {
                namespace if !namespace.is_empty() && !change.is_rename() => namespace,
                _ => change.old.name,
            });
        for word in of_changes.chain(self.left.keys().copied()) {
            let is_plain = || {
                word.bytes()
                    .all(|byte| byte.is_ascii_graphic() && !b"\"'".contains(&byte))
            };
            if words.contains(&word) {
                continue;
            } else if words.len() == FEW || !is_plain() {
                return None;
            }
            words.push(word);
        }
        Some(words)
    }

    pub(super) fn has_moves(&self) -> bool {
        !self.left.is_empty()
    }

    /// What to say of a value that is a namespace, if that is out of date.
    pub(super) fn stale_namespace(&self, namespace: &str, is_flag: bool) -> Option<String> {
        let left = self.left.get(namespace)?;
        (left.is_abandoned || is_flag && left.lost_a_role).then(|| {
            format!(
                "names the namespace `{namespace}`, whose resources are in `{}` now",
                left.successor
            )
        })
    }

    /// Describes the changed resource that had a name in a namespace, unless another has taken its
    /// place. One that had no namespace counts where it is expected, or in any namespace if `anywhere`.
    pub(super) fn find(
        &self,
        name: &str,
        namespace: &str,
        anywhere: bool,
        fits: impl Fn(&Change<'_>) -> bool,
    ) -> Option<String> {
        let old_names = self
            .old_names
            .get_or_init(|| self.changes.iter().map(|change| change.old.name).collect());
        old_names.get(name)?;
        let among = |namespace| self.changes_of(name, Some(namespace)).find(&fits);
        let may_be_unplaced =
            anywhere || or_default(namespace) == "default" || self.expected.contains(namespace);
        let change = among(namespace)
            .or_else(|| among(or_default(namespace)))
            .or_else(|| among("").filter(|_| may_be_unplaced))
            .or_else(|| {
                self.changes_of(name, None)
                    .find(&fits)
                    .filter(|_| namespace == EVERYWHERE)
            })?;
        let is_present = self.is_present(change.old.kind, name, namespace);
        (!is_present).then(|| change.describe())
    }
}
