//! Warning of text that still names what a move or a rename took away. We never rewrite text.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use krm_core::yaml::{NodeRef, Path};
use krm_core::{Context, KubeObject, Result, Results, Scope, annotations};

use super::index::{Resource, or_default};
use super::reference::ends_with;
use super::rewrite::field_spec;
use super::{Links, text};
use crate::trail::{self, Turn};

/// At most this many resources get a warning each. One more warning counts the rest.
const MAX_RESOURCES: usize = 50;
/// At most this many fields are listed in one warning.
const MAX_FIELDS: usize = 10;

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
    before: &'a [Resource<'a>],
    after: &'a [Resource<'a>],
    /// The positions of the resources that have changed.
    changed: Vec<usize>,
    /// The same positions, by old name and old namespace. Most texts need neither this nor `present`.
    by_old_name: OnceCell<Vec<usize>>,
    /// The kind, name and namespace of every resource now.
    present: OnceCell<HashSet<(&'a str, &'a str, &'a str)>>,
    left: HashMap<&'a str, Left<'a>>,
    /// The namespaces in which references expect the resources that have none.
    expected: HashSet<&'a str>,
    /// A quick test that rules out most words: the lengths of the old names, as bits.
    name_lengths: u64,
    pub(super) has_renames: bool,
}

fn length_bit(name: &str) -> u64 {
    1 << (name.len() % 64)
}

impl<'a> Gone<'a> {
    pub(super) fn between(links: &'a Links<'a>, after: &'a [Resource<'a>]) -> Self {
        let before = &links.index.resources;
        let mut gone = Self {
            before,
            after,
            changed: Vec::new(),
            by_old_name: OnceCell::new(),
            present: OnceCell::new(),
            left: HashMap::new(),
            expected: HashSet::new(),
            name_lengths: 0,
            has_renames: false,
        };
        for (position, (old, new)) in before.iter().zip(after).enumerate() {
            if !old.is_local && (old.name, old.namespace) != (new.name, new.namespace) {
                gone.add(position);
            }
        }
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

    fn change_at(&self, position: usize) -> Change<'a> {
        Change {
            old: self.before[position],
            new: self.after[position],
        }
    }

    /// The changes of the resources that had a name in a namespace, which is empty for none.
    fn changes_of(&self, name: &str, namespace: &str) -> impl Iterator<Item = Change<'a>> {
        let old_name = |at: &usize| (self.before[*at].name, self.before[*at].namespace);
        let sorted = self.by_old_name.get_or_init(|| {
            let mut positions = self.changed.clone();
            positions.sort_by_key(old_name);
            positions
        });
        let start = sorted.partition_point(|at| old_name(at) < (name, namespace));
        let fitting =
            (sorted[start..].iter()).take_while(move |at| old_name(at) == (name, namespace));
        fitting.map(|&at| self.change_at(at))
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

    fn add(&mut self, position: usize) {
        let change = self.change_at(position);
        let Change { old, new } = change;
        if old.kind == "Namespace" && old.is_built_in {
            self.leave(old.name, &old, new.name);
        } else {
            self.leave(old.namespace, &old, new.namespace);
            self.has_renames |= change.is_rename();
        }
        self.name_lengths |= length_bit(old.name);
        self.changed.push(position);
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
        let is_the_clusters = namespace == "default" || namespace.starts_with("kube-");
        let is_rbac = matches!(resource.kind, "Role" | "RoleBinding");
        left.is_abandoned |= !(is_the_clusters && is_rbac);
        left.lost_a_role |= resource.kind == "Role";
    }

    pub(super) fn is_empty(&self) -> bool {
        self.changed.is_empty()
    }

    /// Where the resources of a namespace have gone.
    pub(super) fn successor_of(&self, namespace: &str) -> Option<&'a str> {
        Some(self.left.get(namespace)?.successor)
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
        if self.name_lengths & length_bit(name) == 0 {
            return None;
        }
        let among = |namespace| self.changes_of(name, namespace).find(&fits);
        let may_be_unplaced =
            anywhere || or_default(namespace) == "default" || self.expected.contains(namespace);
        let change = among(namespace)
            .or_else(|| among(or_default(namespace)))
            .or_else(|| among("").filter(|_| may_be_unplaced))?;
        let is_present = self.is_present(change.old.kind, name, namespace);
        (!is_present).then(|| change.describe())
    }

    pub(super) fn warn_of_mentions(
        &self,
        context: &Context,
        items: &[KubeObject],
        reported: &HashSet<(String, String)>,
        option: &str,
        results: &mut Results,
    ) -> Result<()> {
        let mut count = 0;
        for (item, resource) in items
            .iter()
            .zip(self.after)
            .filter(|(_, each)| !each.is_local)
        {
            context.check_deadline()?;
            if resource.kind.is_empty() || (resource.group, resource.kind) == ("kpt.dev", "Kptfile")
            {
                continue;
            }
            let mut search = Search {
                gone: self,
                namespace: item.namespace().unwrap_or_default(),
                trail: Vec::with_capacity(trail::USUAL_DEPTH),
                found: Vec::new(),
            };
            search.visit(item.root(), item.root());
            let mut found = search.found;
            found.retain(|mention| {
                !reported.contains(&(item.reference().to_string(), mention.path.to_string()))
            });
            count += usize::from(!found.is_empty());
            if !found.is_empty() && count <= MAX_RESOURCES {
                results
                    .warning(message(item, &found, option))
                    .at(item, &found[0].path);
            }
        }
        if count > MAX_RESOURCES {
            results.warning(format!(
                "{} more resources have text that names what was moved or renamed",
                count - MAX_RESOURCES
            ));
        }
        Ok(())
    }
}

struct Mention {
    path: Path,
    /// It names resources and never quotes the text, which may be a secret.
    what: String,
    is_whole_value: bool,
}

fn message(item: &KubeObject, mentions: &[Mention], option: &str) -> String {
    let mut parts = vec![format!("this text {}", mentions[0].what)];
    for pair in mentions.windows(2).take(MAX_FIELDS - 1) {
        parts.push(if pair[0].what == pair[1].what {
            format!("so does {}", pair[1].path)
        } else {
            format!("{} {}", pair[1].path, pair[1].what)
        });
    }
    if mentions.len() > MAX_FIELDS {
        parts.push(format!("{} more fields", mentions.len() - MAX_FIELDS));
    }
    let whole_value = mentions.iter().find(|mention| mention.is_whole_value);
    let advice = match whole_value.map(|mention| field_spec(item, &mention.path)) {
        Some(Some(spec)) => format!("add a field spec such as {spec} to `{option}`"),
        Some(None) => {
            format!("use a setter; a field spec in `{option}` would change the whole list")
        }
        None => format!(
            "use a setter; a field spec in `{option}` suits only a field that holds nothing else"
        ),
    };
    format!(
        "{}. Text is not rewritten: edit it, or {advice}",
        parts.join("; ")
    )
}

struct Search<'a, 'g> {
    gone: &'a Gone<'g>,
    /// That of the resource which is searched.
    namespace: &'a str,
    trail: Vec<Turn<'a>>,
    found: Vec<Mention>,
}

impl<'a> Search<'a, '_> {
    /// `map` is the nearest map around `node`.
    fn visit(&mut self, node: NodeRef<'a>, map: NodeRef<'a>) {
        if let Some(value) = node.text() {
            return self.read(value, map, None);
        }
        if !node.is_sequence() {
            for (key, value) in node.fields() {
                if !self.skips(key) {
                    self.trail.push(Turn::Key(key));
                    self.visit(value, node);
                    self.trail.pop();
                }
            }
            return;
        }
        let mut previous = None;
        for (index, element) in node.items().enumerate() {
            self.trail.push(Turn::Index(index));
            match element.text() {
                Some(value) => self.read(value, map, previous),
                None => self.visit(element, map),
            }
            previous = element.text();
            self.trail.pop();
        }
    }

    /// Whether the value of this key only describes or records something.
    fn skips(&self, key: &str) -> bool {
        match (self.trail.last(), key) {
            (None, "apiVersion" | "kind" | "status" | "binaryData") => true,
            (Some(Turn::Key("metadata")), "name" | "namespace" | "labels") => true,
            (Some(Turn::Key("annotations")), _) => {
                annotations::is_host(key)
                    || key.starts_with("internal.kpt.dev/")
                    || key == annotations::GENERATED_BY
                    || key == "kubectl.kubernetes.io/last-applied-configuration"
            }
            (_, "openAPIV3Schema" | "image" | "repository") => true,
            _ => false,
        }
    }

    /// `previous` is the element before this one in a list, which may be its flag.
    fn read(&mut self, value: &str, map: NodeRef<'_>, previous: Option<&str>) {
        let mut keys = trail::keys(&self.trail).rev();
        let (key, parent) = (keys.next().unwrap_or_default(), keys.next());
        let variable = match (parent, key) {
            (Some("env"), "value") => text(map.get("name")),
            _ => None,
        };
        let whole =
            if self.gone.has_moves() && holds_namespaces(variable.unwrap_or(key), parent, map) {
                self.gone.stale_namespace(value, false)
            } else {
                variable.and_then(|name| self.gone.in_variable(name, value, self.namespace))
            };
        let is_whole_value = whole.is_some() && variable.is_none();
        let is_argument = matches!(key, "args" | "command");
        let what = whole
            .or_else(|| {
                let argument = is_argument.then_some(value)?;
                self.gone.in_argument(argument, previous, self.namespace)
            })
            .or_else(|| self.gone.in_text(value, self.namespace));
        if let Some(what) = what {
            self.found.push(Mention {
                path: trail::to_path(&self.trail),
                what,
                is_whole_value,
            });
        }
    }
}

/// Whether a field with this key holds the name of a namespace, or a list of such names.
fn holds_namespaces(key: &str, parent: Option<&str>, map: NodeRef<'_>) -> bool {
    const NAME_LABEL: &str = "kubernetes.io/metadata.name";
    match key {
        NAME_LABEL => true,
        "values" => text(map.get("key")) == Some(NAME_LABEL),
        "matchNames" => parent == Some("namespaceSelector"),
        // Prometheus and its kin use this word for the prefix of a metric's name.
        _ => {
            (ends_with(key, "namespace") || ends_with(key, "namespaces"))
                && !key.to_ascii_lowercase().contains("metric")
        }
    }
}
