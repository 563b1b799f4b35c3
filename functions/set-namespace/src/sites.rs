//! The fields of an item that hold a namespace.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use krm_fields::{FieldSpec, namespaces};
use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Context, KubeObject, Result, Scope};

static HOME: LazyLock<Path> = LazyLock::new(|| ["metadata", "namespace"].into());

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The item's `metadata.namespace`.
    Home,
    /// The name of a Namespace.
    Name,
    /// The namespace of a binding's subject.
    Subject,
    /// The namespace of something else.
    Reference,
}

pub(crate) struct Site {
    pub(crate) path: Cow<'static, Path>,
    pub(crate) role: Role,
}

impl Site {
    pub(crate) fn current<'a>(&self, item: &'a KubeObject) -> Result<&'a str> {
        // Decoding is slower, and is needed only for its errors.
        let text = match item.follow(&self.path).and_then(NodeRef::as_str) {
            Some(text) => Some(text),
            None => item.get::<&str>(&*self.path)?,
        };
        Ok(text.filter(|text| !text.is_empty()).unwrap_or("default"))
    }

    /// What it held in the upstream package.
    pub(crate) fn origin(&self, item: &KubeObject, current: &str) -> Option<String> {
        match (self.role, item.upstream_id()) {
            (Role::Subject | Role::Reference, _) => None,
            (_, None) => Some(current.to_owned()),
            (Role::Home, Some(upstream)) => upstream.namespace,
            (Role::Name, Some(upstream)) => Some(upstream.name),
        }
    }
}

pub(crate) enum Rules {
    Current,
    /// Those of v0.1 and v0.2, which wrap kustomize. A subject moves if it names one of these service accounts.
    Kustomize {
        accounts: HashSet<String>,
    },
}

impl Rules {
    pub(crate) fn for_tag(context: &Context, items: &[KubeObject]) -> Self {
        if context.tag_is_in("v0.1") {
            Self::Kustomize {
                accounts: HashSet::new(),
            }
        } else if context.tag_is_in("v0.2") {
            let accounts = items.iter().filter(|item| item.is("", "ServiceAccount"));
            Self::Kustomize {
                accounts: accounts.map(|account| account.name().to_owned()).collect(),
            }
        } else {
            Self::Current
        }
    }

    pub(crate) fn is_current(&self) -> bool {
        matches!(self, Self::Current)
    }

    pub(crate) fn sees(&self, item: &KubeObject) -> bool {
        !item.is_bare_kustomization() && (!self.is_current() || !item.is_local_config())
    }

    /// `scope` is what Kubernetes or a CRD of the list says of the item's kind.
    pub(crate) fn sites(
        &self,
        item: &KubeObject,
        scope: Option<Scope>,
        specs: &[FieldSpec],
    ) -> Result<Vec<Site>> {
        let mut sites = Vec::new();
        if item.is("", "Namespace") {
            sites.push(Site {
                path: Cow::Owned(["metadata", "name"].into()),
                role: Role::Name,
            });
        } else if self.is_namespaced(item, scope) {
            sites.push(Site {
                path: Cow::Borrowed(&HOME),
                role: Role::Home,
            });
        }
        let subjects = namespaces::subjects(item).into_iter();
        let subjects = subjects.filter(|path| {
            item.at(path)
                .is_some_and(|subject| self.moves_subject(subject))
        });
        sites.extend(subjects.map(|path| Site {
            path: Cow::Owned(path.with("namespace")),
            role: Role::Subject,
        }));
        sites.extend(namespaces::of_backing_service(item).map(|path| Site {
            path: Cow::Owned(path),
            role: Role::Reference,
        }));

        if !specs.is_empty() {
            let (mut requested, mut seen) = (Vec::new(), HashSet::new());
            for spec in specs {
                requested.extend(
                    spec.sites(item)?
                        .into_iter()
                        .filter(|path| seen.insert(path.clone())),
                );
            }
            // A subject that a spec names moves wherever its account is.
            sites.retain(|site| site.role != Role::Subject || !seen.contains(&*site.path));
            let known: HashSet<Path> = sites.iter().map(|site| Path::clone(&site.path)).collect();
            for path in requested.into_iter().filter(|path| !known.contains(path)) {
                let role = if path == *HOME {
                    Role::Home
                } else {
                    Role::Reference
                };
                sites.push(Site {
                    path: Cow::Owned(path),
                    role,
                });
            }
        }
        Ok(sites)
    }

    fn is_namespaced(&self, item: &KubeObject, scope: Option<Scope>) -> bool {
        match self {
            Self::Current => scope == Some(Scope::Namespaced) || item.is_namespaced(),
            Self::Kustomize { .. } => Scope::of(item.group(), item.kind()) != Some(Scope::Cluster),
        }
    }

    fn moves_subject(&self, subject: NodeRef<'_>) -> bool {
        let text = |key| {
            subject
                .get(key)
                .filter(|value| !value.is_null())
                .and_then(NodeRef::text)
        };
        match self {
            Self::Current => text("namespace").is_some(),
            Self::Kustomize { accounts } => text("name").is_some_and(|name| {
                name == "default"
                    || text("kind") == Some("ServiceAccount") && accounts.contains(name)
            }),
        }
    }
}
