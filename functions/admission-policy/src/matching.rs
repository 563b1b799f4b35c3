//! A policy's `matchConstraints`, or a binding's `matchResources`.

use krm_fields::links::LabelSelector;
use krm_fields::typos::{report_unknown_keys, rule_is_meant_for};
use krm_sdk::yaml::Path;
use krm_sdk::{Error, KubeObject, Result, Results};
use serde::Deserialize;

use crate::cluster::Cluster;
use crate::request::Request;

const KEYS: &[&str] = &[
    "excludeResourceRules",
    "matchPolicy",
    "namespaceSelector",
    "objectSelector",
    "resourceRules",
];

/// In this order, so that two matchers together give the least of their answers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Match {
    No,
    /// All else fits, but the namespaceSelector asks for a label of a Namespace that we do not have.
    NeedsNamespace,
    Yes,
}

pub(crate) struct Matcher<'a> {
    object: &'a KubeObject,
    path: Path,
    namespace_labels: LabelSelector,
    labels: LabelSelector,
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
            object,
            path: Path::from(["spec", key]),
            namespace_labels: LabelSelector::read(object, &at("namespaceSelector"))?,
            labels: LabelSelector::read(object, &at("objectSelector"))?,
            included: read_rules(object, &at("resourceRules"))?,
            excluded: read_rules(object, &at("excludeResourceRules"))?,
        })
    }

    pub(crate) fn test(&self, request: &Request<'_>) -> Match {
        let (item, cluster) = (request.item, request.cluster);
        let is_namespace = item.is("", "Namespace");
        let label = |key: &str| match item.label(key) {
            None if is_namespace => cluster.namespace_label(item.name(), key),
            found => found,
        };
        let fits = self.labels.matches(label)
            && !self.excluded.iter().any(|rule| rule.fits(request))
            && (self.included.is_empty() || self.included.iter().any(|rule| rule.fits(request)))
            && (!is_namespace || self.namespace_labels.matches(label));
        match request.namespace {
            _ if !fits => Match::No,
            Some(namespace) => self.test_namespace(namespace, cluster),
            None => Match::Yes,
        }
    }

    fn test_namespace(&self, namespace: &str, cluster: &Cluster<'_>) -> Match {
        let answers = self
            .namespace_labels
            .requirements
            .iter()
            .map(|requirement| {
                if requirement.allows(cluster.namespace_label(namespace, &requirement.key)) {
                    Match::Yes
                } else if cluster.knows_namespace_label(namespace, &requirement.key) {
                    Match::No
                } else {
                    Match::NeedsNamespace
                }
            });
        answers.min().unwrap_or(Match::Yes)
    }

    /// Warns of unknown keys, and of rules that seem to be meant for one of `requests` but do not
    /// match its kind.
    pub(crate) fn warn_of_typos(&self, requests: &[Request<'_>], results: &mut Results) {
        report_unknown_keys(self.object, &self.path, KEYS, results);
        for request in requests {
            let item = request.item;
            if self.included.iter().any(|rule| rule.is_meant_for(item))
                && !self.included.iter().any(|rule| rule.fits_kind(request))
            {
                let message = format!(
                    "no {} is checked against {}; to match them, write `apiGroups: [\"{}\"]` and \
                     `resources: [{}]`",
                    item.kind(),
                    self.object.name(),
                    item.group(),
                    request.resource
                );
                let rules = self.path.clone().with("resourceRules");
                results.warning(message).at(self.object, rules);
            }
        }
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
        let names = self.resource_names.as_deref().unwrap_or_default();
        let fits_scope = match self.scope.as_deref() {
            Some("Cluster") => request.namespace.is_none(),
            Some("Namespaced") => request.namespace.is_some(),
            _ => true,
        };
        has(&self.operations, "CREATE")
            && has(&self.api_versions, item.version())
            && self.fits_kind(request)
            && fits_scope
            && (names.is_empty() || names.iter().any(|name| name == item.name()))
    }

    fn fits_kind(&self, request: &Request<'_>) -> bool {
        // `pods/*` takes pods as well as their subresources.
        let fits_resource = self.resources.iter().any(|entry| {
            let resource = entry.strip_suffix("/*").unwrap_or(entry);
            resource == "*" || resource == request.resource
        });
        fits_resource && has(&self.api_groups, request.item.group())
    }

    fn is_meant_for(&self, item: &KubeObject) -> bool {
        let groups: Vec<_> = self.api_groups.iter().map(String::as_str).collect();
        let resources: Vec<_> = self.resources.iter().map(String::as_str).collect();
        rule_is_meant_for(item, &groups, &resources)
    }
}

fn has(list: &[String], name: &str) -> bool {
    list.iter().any(|entry| entry == "*" || entry == name)
}
