//! The role bindings that a move cuts off from something outside the list.

use std::collections::{HashMap, HashSet};

use krm_fields::links::{Links, Reference};
use krm_sdk::yaml::{NodeRef, Path};
use krm_sdk::{Code, KubeObject, Results};

/// The Role that every cluster has in kube-system, for servers that extend its API.
const AUTHENTICATION_READER: &str = "extension-apiserver-authentication-reader";

pub(crate) struct Bindings<'a> {
    /// The list before the move.
    before: &'a [KubeObject],
    /// The roles and subjects of bindings that are not in the list.
    outside: Vec<&'a Reference<'a>>,
    staying: HashSet<usize>,
}

impl<'a> Bindings<'a> {
    pub(crate) fn among(links: &'a Links<'a>, before: &'a [KubeObject]) -> Self {
        let outside: Vec<_> = (links.references().iter())
            .filter(|reference| reference.target.is_none() && !reference.is_in_doubt())
            .filter(|reference| {
                let kind = before[reference.source].kind();
                matches!(kind, "RoleBinding" | "ClusterRoleBinding") && !reference.is_depends_on()
            })
            .collect();
        let must_stay = |reference: &&&Reference<'_>| {
            reference.name == AUTHENTICATION_READER
                && reference.is_to_built_in("Role")
                && before[reference.source].namespace() == Some("kube-system")
        };
        let staying = outside.iter().filter(must_stay);
        Self {
            before,
            staying: staying.map(|reference| reference.source).collect(),
            outside,
        }
    }

    /// Whether the resource at a position is a binding that works only in kube-system.
    pub(crate) fn must_stay(&self, position: usize) -> bool {
        self.staying.contains(&position)
    }

    /// The fields that give the namespace of an account which is not in the list, each with the
    /// position of its binding and that namespace.
    pub(crate) fn foreign_accounts(&self) -> HashMap<(usize, Path), &'a str> {
        let accounts = self
            .outside
            .iter()
            .filter(|reference| reference.is_to_built_in("ServiceAccount"));
        let with_field = |reference: &&'a Reference<'a>| {
            Some((
                (reference.source, reference.namespace_path()?),
                reference.namespace.as_deref()?,
            ))
        };
        accounts.filter_map(with_field).collect()
    }

    pub(crate) fn warn_of_what_is_left_behind(&self, after: &[KubeObject], results: &mut Results) {
        if self.outside.is_empty() {
            return;
        }
        let (mut present, mut left_by_pods) = (HashSet::new(), HashSet::new());
        for (old, new) in self.before.iter().zip(after) {
            present.insert((new.kind(), new.namespace(), new.name()));
            if old.namespace() != new.namespace() && has_pods(old) {
                left_by_pods.insert(old.namespace().unwrap_or("default"));
            }
        }
        for reference in &self.outside {
            let (binding, name) = (&after[reference.source], &*reference.name);
            let (kind, old, new, path) = if reference.is_to_built_in("Role") {
                let old = self.before[reference.source].namespace();
                ("Role", old, binding.namespace(), reference.path())
            } else if reference.is_to_built_in("ServiceAccount")
                && let Some(path) = reference.namespace_path()
            {
                let new = binding.at(&path).and_then(NodeRef::text);
                ("ServiceAccount", reference.namespace.as_deref(), new, path)
            } else {
                continue;
            };
            let (Some(old), Some(new)) = (old.filter(|old| !old.is_empty()), new) else {
                continue;
            };
            // Every namespace has this account, and the pods that used it have moved too.
            let is_own_default =
                kind == "ServiceAccount" && name == "default" && left_by_pods.contains(old);
            if old != new && !is_own_default && !present.contains(&(kind, Some(new), name)) {
                let message = format!(
                    "{kind} `{old}/{name}` is not in the list and did not move, but this field now means `{new}/{name}`; \
                     if that is wrong, use `namespaceMatcher` or exclude this binding from the step"
                );
                results
                    .warning(message)
                    .coded(Code::DoubtfulLink)
                    .at(binding, path);
            }
        }
    }
}

fn has_pods(item: &KubeObject) -> bool {
    item.kind() == "Pod" || item.at("spec.template").is_some() || item.kind() == "CronJob"
}
