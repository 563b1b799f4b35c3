//! One field that names a resource.

use std::borrow::Cow;

use krm_core::yaml::Path;

use super::index::Resource;
use crate::trail::{self, Turn};

/// A field that names a resource, which need not be in the list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reference<'a> {
    /// The position of the resource that has the field.
    pub source: usize,
    /// The position of the resource that it leads to, if that is in the list.
    pub target: Option<usize>,
    /// The name that it gives.
    pub name: Cow<'a, str>,
    /// The namespace that it gives. Most references give none, and mean that of their source.
    pub namespace: Option<Cow<'a, str>>,
    pub(super) wanted: Wanted<'a>,
    pub(super) trail: Vec<Turn<'a>>,
    pub(super) form: Form,
    pub(super) policy: Policy,
    /// A resource that it may mean, depending on where one of the two will be applied.
    pub(super) possible_target: Option<usize>,
    /// Whether resources in several namespaces fit it. The target is then the first of them.
    pub(super) is_ambiguous: bool,
}

/// How a reference is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// A name, with no place for a namespace.
    Name,
    /// A name, and perhaps a namespace under this key of the same map.
    Beside(&'static str),
    /// A name beside `namespace`, which is filled in if it is absent.
    BesideRequired,
    /// `name` or `namespace/name`.
    Qualified,
    /// `name.namespace.svc`, and perhaps the cluster's domain.
    Host,
    /// The entry with this number in kpt's `depends-on`.
    DependsOn(usize),
    /// The substitution with this number in kpt's `apply-time-mutation`.
    Mutation(usize),
}

/// Whether a function may rewrite a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Policy {
    /// The Go functions rewrite this name even under a setter's mark, and packages rely on that.
    Always,
    /// A name in an RBAC rule about another kind. It is no link, but kustomize renames it.
    Namesake,
    UnlessMarked,
    /// An edit could be wrong or would not be enough, so a warning asks the user.
    Never,
}

/// The resources that a reference can mean, apart from their name and namespace.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Wanted<'a> {
    /// A kind that Kubernetes defines.
    BuiltIn(&'a str),
    /// A kind, in any group unless one is given.
    Kind {
        kind: Cow<'a, str>,
        group: Option<Cow<'a, str>>,
    },
    /// A kind as RBAC spells it: `configmaps`.
    Plural(&'a str),
    /// A kind that the field's key suggests: `tlsSecret` of `tlsSecretName`. A key such as
    /// `networkRef` may abbreviate its kind, here ComputeNetwork.
    Suggested { stem: &'a str, may_abbreviate: bool },
}

impl Wanted<'_> {
    pub(super) fn fits(&self, resource: &Resource<'_>) -> bool {
        match self {
            Self::BuiltIn(kind) => resource.kind == *kind && resource.is_built_in,
            Self::Kind { kind, group } => {
                // Built-in kinds have moved between groups, and the core group has two spellings.
                let fits_group = |group: &str| {
                    group == resource.group || resource.is_built_in && is_kubernetes_group(group)
                };
                resource.kind == kind && group.as_deref().is_none_or(fits_group)
            }
            Self::Plural(plural) => is_plural_of(plural, resource.kind),
            Self::Suggested {
                stem,
                may_abbreviate,
            } => {
                ends_with(stem, resource.kind) || *may_abbreviate && ends_with(resource.kind, stem)
            }
        }
    }
}

fn is_kubernetes_group(group: &str) -> bool {
    !group.contains('.') || group.ends_with(".k8s.io")
}

fn is_plural_of(plural: &str, kind: &str) -> bool {
    let is = |singular: Option<&str>, kind: &str| {
        singular.is_some_and(|singular| singular.eq_ignore_ascii_case(kind))
    };
    ["", "s", "es"]
        .iter()
        .any(|ending| is(plural.strip_suffix(ending), kind))
        || kind
            .strip_suffix('y')
            .is_some_and(|stem| is(plural.strip_suffix("ies"), stem))
}

/// Whether `text` ends with `ending`, in either case.
pub(super) fn ends_with(text: &str, ending: &str) -> bool {
    let start = text.len().checked_sub(ending.len());
    start.is_some_and(|start| text.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes()))
}

impl<'a> Reference<'a> {
    pub(super) fn new(
        source: usize,
        trail: &[Turn<'a>],
        wanted: Wanted<'a>,
        name: impl Into<Cow<'a, str>>,
    ) -> Self {
        Self {
            source,
            target: None,
            name: name.into(),
            namespace: None,
            wanted,
            trail: trail.to_vec(),
            form: Form::Name,
            policy: Policy::UnlessMarked,
            possible_target: None,
            is_ambiguous: false,
        }
    }

    /// The field that holds the name.
    pub fn path(&self) -> Path {
        trail::to_path(&self.trail)
    }

    /// The field that holds the namespace or could hold it. Text such as `namespace/name` has both
    /// in one field.
    pub fn namespace_path(&self) -> Option<Path> {
        let key = match self.form {
            Form::Name => return None,
            Form::Beside(key) => key,
            Form::BesideRequired => "namespace",
            _ => return Some(self.path()),
        };
        let (_, map) = self.trail.split_last()?;
        Some(trail::to_path(map).with(key))
    }

    /// Whether it can mean a resource of a kind that Kubernetes defines, such as `ConfigMap`.
    pub fn is_to_built_in(&self, kind: &str) -> bool {
        self.policy != Policy::Namesake && self.wanted.fits(&Resource::built_in(kind))
    }

    /// Whether it certainly is a reference, and not just a field that looks like one.
    pub fn is_certain(&self) -> bool {
        !matches!(self.policy, Policy::Never | Policy::Namesake) && !self.is_in_doubt()
    }

    /// Whether it is an entry of kpt's `depends-on` annotation.
    pub fn is_depends_on(&self) -> bool {
        matches!(self.form, Form::DependsOn(_))
    }

    /// Whether it may mean a resource of the list, depending on where one of the two will be applied.
    pub fn is_in_doubt(&self) -> bool {
        self.possible_target.is_some()
    }
}
