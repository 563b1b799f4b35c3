//! Reading the references of one resource, by the table.

use std::borrow::Cow;
use std::sync::LazyLock;

use krm_core::KubeObject;
use krm_core::yaml::NodeRef;

use super::index::Index;
use super::reference::{Form, Policy, Reference, Wanted};
use super::table::{self, Names, Row};
use super::{annotations, custom, text};
use crate::trail::{self, Turn};
use crate::{pods, walk};

/// Rows merged by the keys that their paths share, so that a scan reads each map once.
#[derive(Default)]
struct Branch {
    key: Cow<'static, str>,
    row: Option<Row>,
    children: Vec<Branch>,
}

impl Branch {
    fn of(rows: &[Row]) -> Self {
        let mut root = Self::default();
        root.add(rows);
        root
    }

    fn add(&mut self, rows: &[Row]) {
        for row in rows {
            self.descend(row.path).row = Some(*row);
        }
    }

    fn add_pod_spec(&mut self) {
        self.add(table::IN_POD_SPEC);
        self.descend(table::CLAIM_IN_POD).add(table::IN_CLAIM_SPEC);
        for list in table::CONTAINER_LISTS {
            self.descend(list).add(table::IN_CONTAINER);
        }
    }

    fn descend(&mut self, path: &'static str) -> &mut Self {
        if path.is_empty() {
            return self;
        }
        let (key, rest) = walk::split_first(path);
        let key = walk::unescape(key);
        let known = self.children.iter().position(|child| child.key == key);
        let position = known.unwrap_or(self.children.len());
        if known.is_none() {
            self.children.push(Self {
                key,
                ..Self::default()
            });
        }
        self.children[position].descend(rest)
    }
}

/// The rows of a kind, in one group or in any.
struct KindBranch {
    kind: &'static str,
    group: Option<&'static str>,
    /// A small package has few of the kinds.
    branch: LazyLock<Branch, Grow>,
}

type Grow = Box<dyn FnOnce() -> Branch + Send>;

static METADATA: LazyLock<Branch> = LazyLock::new(|| Branch::of(table::IN_METADATA));

static POD_SPEC: LazyLock<Branch> = LazyLock::new(|| {
    let mut root = Branch::default();
    root.add_pod_spec();
    root
});

static KINDS: LazyLock<Vec<KindBranch>> = LazyLock::new(|| {
    let mut all = Vec::new();
    let mut add = |kind, group, grow: Grow| {
        all.push(KindBranch {
            kind,
            group,
            branch: LazyLock::new(grow),
        });
    };
    for (kind, template) in pods::TEMPLATES {
        let grow = || {
            let mut root = Branch::default();
            root.descend(template).descend("spec").add_pod_spec();
            root
        };
        add(kind, None, Box::new(grow));
    }
    for (kind, path) in table::CLAIM_SPECS {
        let grow = || {
            let mut root = Branch::default();
            root.descend(path).add(table::IN_CLAIM_SPEC);
            root
        };
        add(kind, None, Box::new(grow));
    }
    for entry in table::BY_KIND {
        for kind in entry.kinds {
            add(kind, entry.group, Box::new(|| Branch::of(entry.rows)));
        }
    }
    all
});

/// Adds the references of the item at `source` to `found`, without their targets.
pub(super) fn find_references<'a>(
    index: &Index<'a>,
    source: usize,
    item: &'a KubeObject,
    found: &mut Vec<Reference<'a>>,
) {
    let resource = &index.resources[source];
    if resource.is_local {
        return;
    }
    let start = found.len();
    let mut scan = Scan {
        index,
        source,
        item,
        trail: Vec::with_capacity(trail::USUAL_DEPTH),
        found,
    };
    for entry in KINDS.iter().filter(|entry| entry.kind == resource.kind) {
        if entry.group.is_none_or(|group| group == resource.group) {
            scan.visit_map(&entry.branch, item.root());
        }
    }
    if !resource.is_built_in && pods::template_path(resource.kind).is_none() {
        for (trail, spec) in pods::custom_specs(item) {
            scan.trail = trail;
            scan.visit_map(&POD_SPEC, spec);
        }
        scan.trail.clear();
    }
    if let Some(metadata) = item.root().get("metadata") {
        scan.trail.push(Turn::Key("metadata"));
        scan.visit_map(&METADATA, metadata);
        if let Some(map) = metadata.get("annotations") {
            annotations::find_references(source, map, found);
        }
    }
    if !resource.is_built_in {
        custom::find_references(source, item, start, found);
    }
}

struct Scan<'a, 's> {
    index: &'s Index<'a>,
    source: usize,
    item: &'a KubeObject,
    trail: Vec<Turn<'a>>,
    found: &'s mut Vec<Reference<'a>>,
}

impl<'a> Scan<'a, '_> {
    fn visit_map(&mut self, branch: &'static Branch, map: NodeRef<'a>) {
        /// Up to this many keys are quicker to look up than the map is to read.
        const FEW: usize = 4;
        if branch.children.len() <= FEW {
            for child in &branch.children {
                if let Some(value) = map.get(&child.key) {
                    self.visit(child, Turn::Key(&child.key), value, map);
                }
            }
            return;
        }
        for (key, value) in map.fields() {
            if let Some(child) = branch.children.iter().find(|child| child.key == key) {
                self.visit(child, Turn::Key(key), value, map);
            }
        }
    }

    /// `map` is the nearest map around `value`.
    fn visit(
        &mut self,
        branch: &'static Branch,
        turn: Turn<'a>,
        value: NodeRef<'a>,
        map: NodeRef<'a>,
    ) {
        self.trail.push(turn);
        if value.is_sequence() {
            for (index, element) in value.items().enumerate() {
                self.visit(branch, Turn::Index(index), element, map);
            }
        } else if value.is_mapping() {
            self.visit_map(branch, value);
        } else if let (Some(row), Some(written)) = (&branch.row, text(Some(value))) {
            self.read(row, written, map);
        }
        self.trail.pop();
    }

    fn read(&mut self, row: &Row, written: &'a str, map: NodeRef<'a>) {
        let wanted = match row.names {
            Names::BuiltIn(kind) => Some(Wanted::BuiltIn(kind)),
            Names::OnlyKind(kind) => text(map.get("kind"))
                .is_none_or(|given| given == kind)
                .then_some(Wanted::BuiltIn(kind)),
            Names::Custom(group, kind) => Some(Wanted::Kind {
                kind: kind.into(),
                group: Some(group.into()),
            }),
            Names::Typed(default) => typed(map, default),
            Names::Parameters => self.parameter_kind(),
            Names::RuleResources => return self.read_rule(written, map),
        };
        let parts = match row.form {
            Form::Beside(key) => Some((written, text(map.get(key)))),
            Form::BesideRequired => Some((written, text(map.get("namespace")))),
            Form::Qualified => Some(match written.split_once('/') {
                Some((namespace, name)) => (name, Some(namespace)),
                None => (written, None),
            }),
            Form::Host => service_host(written),
            _ => Some((written, None)),
        };
        let (Some(wanted), Some((name, namespace))) = (wanted, parts) else {
            return;
        };
        let is_new_spelling = row.form == Form::Qualified && namespace.is_some();
        self.found.push(Reference {
            namespace: namespace.map(Cow::from),
            form: row.form,
            policy: if is_new_spelling {
                Policy::UnlessMarked
            } else {
                row.policy
            },
            ..Reference::new(self.source, &self.trail, wanted, name)
        });
    }

    fn parameter_kind(&self) -> Option<Wanted<'a>> {
        let policy_kind = self.item.kind().strip_suffix("Binding")?;
        let policy = text(self.item.at("spec.policyName"))?;
        self.index.parameter_kind(policy_kind, policy)
    }

    /// Reads one of the `resourceNames` of an RBAC rule.
    fn read_rule(&mut self, name: &'a str, rule: NodeRef<'a>) {
        const IN_KUSTOMIZE: [(&str, &str); 3] = [
            ("configmaps", "ConfigMap"),
            ("secrets", "Secret"),
            ("persistentvolumes", "PersistentVolume"),
        ];
        let listed = rule.get("resources").into_iter().flat_map(NodeRef::items);
        // `serviceaccounts/token` is about a ServiceAccount.
        let mut plurals: Vec<&str> = listed
            .filter_map(|resource| resource.text()?.split('/').next())
            .collect();
        plurals.sort_unstable();
        plurals.dedup();

        let mut add = |wanted, policy| {
            self.found.push(Reference {
                policy,
                ..Reference::new(self.source, &self.trail, wanted, name)
            });
        };
        let has_volumes = self.item.kind() == "ClusterRole";
        for (plural, kind) in IN_KUSTOMIZE {
            if plurals.contains(&plural) || plurals.contains(&"*") {
                add(Wanted::BuiltIn(kind), Policy::Always);
            } else if has_volumes || kind != "PersistentVolume" {
                add(Wanted::BuiltIn(kind), Policy::Namesake);
            }
        }
        for plural in plurals {
            if plural != "*" && IN_KUSTOMIZE.iter().all(|(known, _)| *known != plural) {
                add(Wanted::Plural(plural), Policy::UnlessMarked);
            }
        }
    }
}

/// What the `kind` and the `group`, `apiGroup` or `apiVersion` of a map say.
pub(super) fn typed<'a>(
    map: NodeRef<'a>,
    default: Option<(&'static str, &'static str)>,
) -> Option<Wanted<'a>> {
    let group = ["group", "apiGroup"]
        .into_iter()
        .find_map(|key| map.get(key)?.as_str())
        .or_else(|| {
            let api_version = text(map.get("apiVersion"))?;
            // Some kinds write a group here with no version.
            let bare = if api_version.contains('.') {
                api_version
            } else {
                ""
            };
            Some(api_version.split_once('/').map_or(bare, |(group, _)| group))
        });
    let (group, kind) = match (text(map.get("kind")), default) {
        (Some(kind), _) => (group, kind),
        (None, Some((default_group, kind))) => (group.or(Some(default_group)), kind),
        (None, None) => return None,
    };
    Some(Wanted::Kind {
        kind: kind.into(),
        group: group.map(Cow::from),
    })
}

/// The name and the namespace in `name.namespace.svc` or `name.namespace.svc.cluster.local`.
fn service_host(host: &str) -> Option<(&str, Option<&str>)> {
    let (name, rest) = host.split_once('.')?;
    let (namespace, domain) = rest.split_once('.')?;
    matches!(domain, "svc" | "svc.cluster.local").then_some((name, Some(namespace)))
}
