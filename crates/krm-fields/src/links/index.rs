//! Finding the resource that a reference means.

use foldhash::{HashMap, HashMapExt};
use krm_core::{KubeObject, Scope};

use super::reference::{Form, Reference, Wanted};
use super::text;

/// What identifies a resource, read once.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resource<'a> {
    pub(super) group: &'a str,
    pub(super) kind: &'a str,
    pub(super) name: &'a str,
    /// Empty if it has none, or if its kind has none.
    pub(super) namespace: &'a str,
    pub(super) scope: Option<Scope>,
    pub(super) is_built_in: bool,
    pub(super) is_local: bool,
}

impl<'a> Resource<'a> {
    pub(super) fn of(item: &'a KubeObject) -> Self {
        let (group, kind) = (item.group(), item.kind());
        let scope = Scope::of(group, kind);
        let nameless = Self {
            group,
            scope,
            is_built_in: scope.is_some(),
            is_local: item.is_local_config(),
            ..Self::built_in(kind)
        };
        nameless.edited(item)
    }

    pub(super) fn built_in(kind: &'a str) -> Self {
        Self {
            group: "",
            kind,
            name: "",
            namespace: "",
            scope: None,
            is_built_in: true,
            is_local: false,
        }
    }

    /// The same resource as `item` has it after an edit.
    pub(super) fn edited<'b>(&self, item: &'b KubeObject) -> Resource<'b>
    where
        'a: 'b,
    {
        let metadata = item.root().get_constant("metadata");
        let name = text(metadata.and_then(|map| map.get_constant("name")));
        let namespace = text(metadata.and_then(|map| map.get_constant("namespace")));
        let namespace = namespace.filter(|_| self.scope != Some(Scope::Cluster));
        Resource {
            name: name.unwrap_or_default(),
            namespace: namespace.unwrap_or_default(),
            ..*self
        }
    }

    /// Whether a reference in it that gives no namespace can mean a resource in any namespace.
    pub(super) fn reaches_everywhere(&self) -> bool {
        self.namespace.is_empty() && self.scope != Some(Scope::Namespaced)
    }
}

/// As messages name it: `ConfigMap shop/settings`.
impl std::fmt::Display for Resource<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.namespace {
            "" => write!(f, "{} `{}`", self.kind, self.name),
            namespace => write!(f, "{} `{namespace}/{}`", self.kind, self.name),
        }
    }
}

#[derive(Debug)]
pub(super) struct Index<'a> {
    items: &'a [KubeObject],
    /// One for each item.
    pub(super) resources: Vec<Resource<'a>>,
    /// The positions of the possible targets, by name and then by namespace.
    sorted: Vec<usize>,
}

impl<'a> Index<'a> {
    pub(super) fn of(items: &'a [KubeObject]) -> Self {
        let mut resources: Vec<_> = items.iter().map(Resource::of).collect();
        let definitions = items.iter().zip(&resources).filter(|(_, resource)| {
            resource.kind == "CustomResourceDefinition" && resource.is_built_in
        });
        let scopes: HashMap<_, _> = definitions
            .filter_map(|(item, _)| defined_scope(item))
            .collect();
        for resource in resources.iter_mut().filter(|each| !each.is_built_in) {
            resource.scope = scopes.get(&(resource.group, resource.kind)).copied();
            if resource.scope == Some(Scope::Cluster) {
                resource.namespace = "";
            }
        }

        let mut sorted: Vec<usize> = (0..items.len())
            .filter(|&at| !resources[at].is_local && !resources[at].name.is_empty())
            .collect();
        let identity = |at: &usize| {
            let each = &resources[*at];
            (each.name, each.namespace, each.group, each.kind)
        };
        sorted.sort_by_key(identity);
        sorted.dedup_by_key(|at| identity(at));
        Self {
            items,
            resources,
            sorted,
        }
    }

    /// The resources with a name, in one namespace or in all.
    pub(super) fn named(&self, name: &str, namespace: Option<&str>) -> impl Iterator<Item = usize> {
        let first = (name, namespace.unwrap_or_default());
        let start = self
            .sorted
            .partition_point(|&at| (self.resources[at].name, self.resources[at].namespace) < first);
        self.sorted[start..].iter().copied().take_while(move |&at| {
            let resource = &self.resources[at];
            resource.name == name && namespace.is_none_or(|wanted| wanted == resource.namespace)
        })
    }

    pub(super) fn find(&self, wanted: &Wanted<'_>, name: &str, namespace: &str) -> Option<usize> {
        self.named(name, Some(namespace))
            .find(|&at| wanted.fits(&self.resources[at]))
    }

    /// The kind of the parameters of an admission policy of the list.
    pub(super) fn parameter_kind(&self, policy_kind: &str, name: &str) -> Option<Wanted<'a>> {
        let policy = self.find(&Wanted::BuiltIn(policy_kind), name, "")?;
        super::scan::typed(self.items[policy].at("spec.paramKind")?, None)
    }

    /// Gives each reference its target.
    pub(super) fn resolve(&self, references: &mut [Reference<'a>]) {
        // Many references can search all namespaces for one name, so each search is made once.
        let mut searches = HashMap::new();
        // The first namespace named for each resource that has none, and whether there are others.
        let mut named: HashMap<usize, (String, bool)> = HashMap::new();
        for reference in references.iter_mut() {
            let source = &self.resources[reference.source];
            let (wanted, name) = (&reference.wanted, &reference.name);
            let find = |namespace| self.find(wanted, name, namespace);
            let namespace = reference.namespace.as_deref().unwrap_or(source.namespace);
            let mut search = || {
                *searches
                    .entry((wanted.clone(), name.clone()))
                    .or_insert_with(|| self.find_anywhere(wanted, name))
            };
            if reference.namespace.is_none() && self.searches_everywhere(reference) {
                (reference.target, reference.is_ambiguous) = search();
            } else if let Some(exact) = find(namespace) {
                reference.target = Some(exact);
            } else if namespace.is_empty() {
                reference.target = find("default");
                // The source may be applied in the namespace of a namesake.
                if reference.target.is_none() && self.named(name, None).next().is_some() {
                    reference.possible_target = search().0;
                }
            } else if let Some(unplaced) = find("") {
                let may_be_cluster_scoped = match self.resources[unplaced].scope {
                    Some(scope) => scope == Scope::Cluster,
                    None => reference.namespace.is_none(),
                };
                if may_be_cluster_scoped || namespace == "default" {
                    reference.target = Some(unplaced);
                } else {
                    reference.possible_target = Some(unplaced);
                }
                if !may_be_cluster_scoped {
                    let first = || (namespace.to_owned(), false);
                    let (first, has_others) = named.entry(unplaced).or_insert_with(first);
                    *has_others |= first != namespace;
                }
            }
        }
        for reference in references {
            let is_certain = |at: &mut usize| named.get(at).is_some_and(|(_, others)| !others);
            if let Some(target) = reference.possible_target.take_if(is_certain) {
                reference.target = Some(target);
            }
            // A key that only suggests a kind often repeats the name of its own resource.
            if matches!(reference.wanted, Wanted::Suggested { .. }) {
                reference.target.take_if(|at| *at == reference.source);
            }
        }
    }

    pub(super) fn searches_everywhere(&self, reference: &Reference<'_>) -> bool {
        matches!(reference.form, Form::DependsOn(_))
            || self.resources[reference.source].reaches_everywhere()
    }

    /// The first resource that fits, and whether one in another namespace fits too.
    fn find_anywhere(&self, wanted: &Wanted<'_>, name: &str) -> (Option<usize>, bool) {
        let mut fitting = self
            .named(name, None)
            .filter(|&at| wanted.fits(&self.resources[at]));
        let namespace = |at: usize| or_default(self.resources[at].namespace);
        let first = fitting.next();
        let has_others = fitting.any(|other| Some(namespace(other)) != first.map(namespace));
        (first, has_others)
    }
}

pub(super) fn or_default(namespace: &str) -> &str {
    if namespace.is_empty() {
        "default"
    } else {
        namespace
    }
}

fn defined_scope(definition: &KubeObject) -> Option<((&str, &str), Scope)> {
    let spec = definition.root().get("spec")?;
    let scope = match text(spec.get("scope"))? {
        "Namespaced" => Scope::Namespaced,
        "Cluster" => Scope::Cluster,
        _ => return None,
    };
    let kind = text(spec.get("names")?.get("kind"))?;
    Some(((text(spec.get("group"))?, kind), scope))
}
