//! The items that a binding gives its policy as `params`.

use krm_admission::{Cluster, Placement, Resource};
use krm_cel::Value;
use krm_fields::links::LabelSelector;
use krm_sdk::{Error, KubeObject, Result};
use serde::Deserialize;

use crate::request::Request;

/// A policy's `paramKind`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ParameterKind {
    api_version: String,
    kind: String,
}

/// A binding's `paramRef`, less its selector.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    name: Option<String>,
    namespace: Option<String>,
    parameter_not_found_action: Option<NotFoundAction>,
}

#[derive(Deserialize, PartialEq)]
enum NotFoundAction {
    Allow,
    Deny,
}

pub(crate) struct Parameters<'a> {
    /// The items that the reference picks.
    picked: Vec<(Placement<'a>, Value)>,
    is_namespaced: bool,
    namespace: Option<String>,
    may_be_absent: bool,
}

impl<'a> Parameters<'a> {
    /// `None` if the binding has no `paramRef`.
    pub(crate) fn find(
        binding: &KubeObject,
        kind: &ParameterKind,
        items: &'a [KubeObject],
        cluster: &'a Cluster<'a>,
    ) -> Result<Option<Self>> {
        let Some(reference) = binding.get::<Reference>(["spec", "paramRef"])? else {
            return Ok(None);
        };
        let selector_path = ["spec", "paramRef", "selector"].into();
        let selector = LabelSelector::read(binding, &selector_path)?;
        let name = reference.name.filter(|name| !name.is_empty());
        if name.is_some()
            == binding
                .at(&selector_path)
                .is_some_and(|node| !node.is_null())
        {
            let message = "a paramRef needs either a name or a selector";
            return Err(Error::new(message).at(binding, ["spec", "paramRef"]));
        }
        let group = kind
            .api_version
            .split_once('/')
            .map_or("", |(group, _)| group);
        let mut picked = Vec::new();
        for item in items.iter().filter(|item| item.is(group, &kind.kind)) {
            if name.as_ref().is_none_or(|name| name == item.name()) && selector.matches_labels(item)
            {
                let resource = Resource::new(item, cluster);
                picked.push((resource.placement, Value::from(resource.object().as_ref())));
            }
        }
        let namespace = reference
            .namespace
            .filter(|namespace| !namespace.is_empty());
        let seems_namespaced = namespace.is_some()
            || picked
                .iter()
                .any(|(placement, _)| placement.namespace().is_some());
        Ok(Some(Self {
            picked,
            is_namespaced: cluster
                .is_namespaced(group, &kind.kind)
                .unwrap_or(seems_namespaced),
            namespace,
            may_be_absent: reference.parameter_not_found_action == Some(NotFoundAction::Allow),
        }))
    }

    /// Whether no resource at all would be checked.
    pub(crate) fn turn_the_policy_off(&self) -> bool {
        self.picked.is_empty() && self.may_be_absent
    }

    /// The values to evaluate the policy with, or a fault of the binding in the API server's words.
    pub(crate) fn for_request<'r>(
        &'r self,
        request: &'r Request<'_>,
    ) -> Result<Vec<&'r Value>, &'static str> {
        let namespace = match (self.is_namespaced, self.namespace.as_deref()) {
            (false, None) => None,
            (false, Some(_)) => {
                return Err("paramRef.namespace must not be provided for a cluster-scoped `paramKind`");
            }
            (true, written) => Some(written.or(request.own_namespace()).ok_or(
                "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources",
            )?),
        };
        let mut found = self.placed(|placement| match placement {
            Placement::Namespace(name) => Some(name) == namespace,
            Placement::AnyNamespace | Placement::Cluster | Placement::Unknown => true,
        });
        // A resource that names no namespace yet may go to one that has parameters.
        let may_go_anywhere = request.resource.placement == Placement::AnyNamespace;
        if found.is_empty() && may_go_anywhere && self.namespace.is_none() {
            found = self.placed(|_| true);
        }
        if found.is_empty() && !self.may_be_absent {
            return Err("no params found for policy binding with `Deny` parameterNotFoundAction");
        }
        Ok(found)
    }

    fn placed(&self, fits: impl Fn(Placement<'_>) -> bool) -> Vec<&Value> {
        let picked = self.picked.iter().filter(|(placement, _)| fits(*placement));
        picked.map(|(_, value)| value).collect()
    }
}
