//! A policy's `matchConstraints`, or a binding's `matchResources`.

use krm_fields::links::LabelSelector;
use krm_sdk::yaml::Path;
use krm_sdk::{Error, KubeObject, Result};
use serde::Deserialize;

use crate::request::Request;

pub(crate) struct Matcher<'a> {
    namespace_labels: LabelSelector<'a>,
    labels: LabelSelector<'a>,
    included: Vec<Rule>,
    excluded: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    api_groups: Vec<String>,
    api_versions: Vec<String>,
    resources: Vec<String>,
    operations: Vec<String>,
    resource_names: Option<Vec<String>>,
    scope: Option<String>,
}

impl<'a> Matcher<'a> {
    /// Reads `spec.<key>`. If that is absent, the matcher takes everything.
    pub(crate) fn read(object: &'a KubeObject, key: &str) -> Result<Self> {
        let at = |field| Path::from(["spec", key, field]);
        Ok(Self {
            namespace_labels: LabelSelector::read(object, &at("namespaceSelector"))?,
            labels: LabelSelector::read(object, &at("objectSelector"))?,
            included: read_rules(object, &at("resourceRules"))?,
            excluded: read_rules(object, &at("excludeResourceRules"))?,
        })
    }

    pub(crate) fn matches(&self, request: &Request<'_>) -> bool {
        let is_namespace = request.item.is("", "Namespace");
        let namespace_label =
            |namespace, key: &str| request.cluster.namespace_label(namespace, key);
        let label = |key: &str| match request.item.label(key) {
            None if is_namespace => namespace_label(request.item.name(), key),
            found => found,
        };
        let fits_namespace = match request.namespace {
            _ if is_namespace => self.namespace_labels.matches(label),
            Some(namespace) => self
                .namespace_labels
                .matches(|key| namespace_label(namespace, key)),
            None => true,
        };
        fits_namespace
            && self.labels.matches(label)
            && !self.excluded.iter().any(|rule| rule.fits(request))
            && (self.included.is_empty() || self.included.iter().any(|rule| rule.fits(request)))
    }
}

/// A cluster refuses a rule that could match nothing, and so do we.
fn read_rules(object: &KubeObject, path: &Path) -> Result<Vec<Rule>> {
    let rules: Vec<Rule> = object.get(path)?.unwrap_or_default();
    for (index, rule) in rules.iter().enumerate() {
        let lists = [
            &rule.api_groups,
            &rule.api_versions,
            &rule.resources,
            &rule.operations,
        ];
        let is_operation = |name: &String| {
            matches!(
                name.as_str(),
                "*" | "CREATE" | "UPDATE" | "DELETE" | "CONNECT"
            )
        };
        let fault = if lists.iter().any(|list| list.is_empty()) {
            "a rule needs apiGroups, apiVersions, resources and operations"
        } else if !rule.operations.iter().all(is_operation) {
            "an operation must be CREATE, UPDATE, DELETE, CONNECT or *"
        } else if !matches!(
            rule.scope.as_deref(),
            None | Some("*" | "Cluster" | "Namespaced")
        ) {
            "the scope must be Cluster, Namespaced or *"
        } else {
            continue;
        };
        return Err(Error::new(fault).at(object, path.clone().with(index)));
    }
    Ok(rules)
}

impl Rule {
    fn fits(&self, request: &Request<'_>) -> bool {
        let item = request.item;
        let has =
            |list: &[String], name: &str| list.iter().any(|entry| entry == "*" || entry == name);
        // `pods/*` takes pods as well as their subresources.
        let fits_resource = self.resources.iter().any(|entry| {
            let resource = entry.strip_suffix("/*").unwrap_or(entry);
            resource == "*" || resource == request.resource
        });
        let names = self.resource_names.as_deref().unwrap_or_default();
        let fits_scope = match self.scope.as_deref() {
            Some("Cluster") => request.namespace.is_none(),
            Some("Namespaced") => request.namespace.is_some(),
            _ => true,
        };
        has(&self.operations, "CREATE")
            && has(&self.api_groups, item.group())
            && has(&self.api_versions, item.version())
            && fits_resource
            && fits_scope
            && (names.is_empty() || names.iter().any(|name| name == item.name()))
    }
}
