//! A policy's `matchConstraints`, or a binding's `matchResources`.

use std::fmt;

use krm_admission::Placement;
use krm_fields::links::LabelSelector;
use krm_fields::typos::{report_unknown_keys, rule_is_meant_for};
use krm_sdk::yaml::Path;
use krm_sdk::{Error, KubeObject, Result, Results};
use serde::Deserialize;

use crate::request::Request;

const KEYS: &[&str] = &[
    "excludeResourceRules",
    "matchPolicy",
    "namespaceSelector",
    "objectSelector",
    "resourceRules",
];

/// How a policy or a binding matches a request.
pub(crate) struct Match<'a> {
    /// The API version in which the policy sees the resource.
    pub(crate) version: &'a str,
    /// If there is one, it does not match as far as the items tell, but it may in a cluster.
    pub(crate) doubt: Option<Doubt<'a>>,
}

/// What the items do not tell.
pub(crate) enum Doubt<'a> {
    /// The labels of this Namespace.
    LabelsOf(&'a str),
    /// Whether this kind is namespaced.
    ScopeOf(&'a str),
    /// Whether a cluster serves this version, which is the one in the rule.
    Version(&'a str),
}

/// Completes the sentence "It may violate the policy if".
impl fmt::Display for Doubt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LabelsOf(name) => write!(
                f,
                "the Namespace {name} has the labels that it selects; add that Namespace"
            ),
            Self::ScopeOf(kind) => {
                write!(
                    f,
                    "a {kind} is namespaced; give it a namespace, or add its CRD"
                )
            }
            Self::Version(version) => write!(
                f,
                "the cluster serves its kind in {version}; add its own version to the rule"
            ),
        }
    }
}

pub(crate) struct Matcher<'a> {
    object: &'a KubeObject,
    path: Path,
    namespace_labels: LabelSelector,
    labels: LabelSelector,
    included: Vec<Rule>,
    excluded: Vec<Rule>,
    /// Whether a rule takes only the API versions that it lists.
    is_exact: bool,
}

const RULE_KEYS: &[&str] = &[
    "apiGroups",
    "apiVersions",
    "operations",
    "resourceNames",
    "resources",
    "scope",
];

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
        let is_exact = match object.get(at("matchPolicy"))? {
            None | Some("Equivalent") => false,
            Some("Exact") => true,
            Some(_) => {
                let message = "the matchPolicy must be Exact or Equivalent";
                return Err(Error::new(message).at(object, at("matchPolicy")));
            }
        };
        Ok(Self {
            object,
            is_exact,
            path: Path::from(["spec", key]),
            namespace_labels: LabelSelector::read(object, &at("namespaceSelector"))?,
            labels: LabelSelector::read(object, &at("objectSelector"))?,
            included: read_rules(object, &at("resourceRules"))?,
            excluded: read_rules(object, &at("excludeResourceRules"))?,
        })
    }

    /// `None` if it does not match.
    pub(crate) fn test<'r>(&'r self, request: &Request<'r>) -> Option<Match<'r>> {
        let resource = &request.resource;
        let mut found = match self.included.as_slice() {
            [] => Match {
                version: resource.version,
                doubt: None,
            },
            rules => self.test_rules(rules, request)?,
        };
        let excluded = self.test_rules(&self.excluded, request);
        if excluded.is_some_and(|excluded| excluded.doubt.is_none()) {
            return None;
        }
        // The labels come last, since reading them converts the resource.
        let label = |key: &str| resource.label(key);
        if !self.labels.matches(label)
            || (resource.is_namespace() && !self.namespace_labels.matches(label))
        {
            return None;
        }
        // A resource that names no namespace yet may go to one that is selected.
        if let Placement::Namespace(name) = resource.placement {
            match resource
                .cluster
                .selects_namespace(&self.namespace_labels, name)
            {
                Some(true) => {}
                Some(false) => return None,
                None => found.doubt = Some(Doubt::LabelsOf(name)),
            }
        }
        Some(found)
    }

    /// The best match: a certain one before a doubtful one, and then one that needs no conversion.
    fn test_rules<'r>(&self, rules: &'r [Rule], request: &Request<'r>) -> Option<Match<'r>> {
        let matches = rules
            .iter()
            .filter_map(|rule| rule.test(request, self.is_exact));
        matches.min_by_key(|found| {
            (
                found.doubt.is_some(),
                found.version != request.resource.version,
            )
        })
    }

    /// Warns of unknown keys, and of rules that seem to be meant for one of `requests` but do not
    /// match its kind.
    pub(crate) fn warn_of_typos(&self, requests: &[Request<'_>], results: &mut Results) {
        report_unknown_keys(self.object, &self.path, KEYS, results);
        // A rule without its misspelt `resourceNames` would exclude every resource.
        for list in ["resourceRules", "excludeResourceRules"].map(|key| self.path.clone().with(key))
        {
            for index in 0..self.object.follow(&list).map_or(0, |rules| rules.len()) {
                report_unknown_keys(self.object, &list.clone().with(index), RULE_KEYS, results);
            }
        }
        for request in requests {
            let item = request.resource.item;
            if self.included.iter().any(|rule| rule.is_meant_for(item))
                && !self.included.iter().any(|rule| rule.fits_kind(request))
            {
                let message = format!(
                    "no {} is checked against {}; to match them, write `apiGroups: [\"{}\"]` and \
                     `resources: [{}]`",
                    item.kind(),
                    self.object.name(),
                    item.group(),
                    request.plural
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
    fn test<'r>(&'r self, request: &Request<'r>, is_exact: bool) -> Option<Match<'r>> {
        let resource = &request.resource;
        let names = self.resource_names.as_deref().unwrap_or_default();
        let fits = has(&self.operations, "CREATE")
            && self.fits_kind(request)
            && (names.is_empty() || names.contains(&resource.name));
        let other_scope = match resource.placement.namespace() {
            Some(_) => "Cluster",
            None => "Namespaced",
        };
        if !fits || self.scope.as_deref() == Some(other_scope) {
            return None;
        }
        if has(&self.api_versions, resource.version) {
            let version = resource.version;
            return Some(Match {
                version,
                doubt: None,
            });
        }
        if is_exact {
            return None;
        }
        // A cluster converts the resource to a version of the rule, if it serves one.
        let versions = || self.api_versions.iter().map(String::as_str);
        let is_served = |version: &&str| resource.is_served_in(version);
        if let Some(version) = versions().find(|version| is_served(version) == Some(true)) {
            return Some(Match {
                version,
                doubt: None,
            });
        }
        let version = versions().next()?;
        let names_the_kind = self.resources.contains(&request.plural);
        let doubt = match (is_served(&version), names_the_kind) {
            // Whoever wrote the rule knew this kind in that version.
            (None, true) => None,
            (Some(_), false) => return None,
            (None, false) | (Some(_), true) => Some(Doubt::Version(version)),
        };
        Some(Match { version, doubt })
    }

    fn fits_kind(&self, request: &Request<'_>) -> bool {
        // `pods/*` takes pods as well as their subresources.
        let fits_resource = self.resources.iter().any(|entry| {
            let resource = entry.strip_suffix("/*").unwrap_or(entry);
            resource == "*" || resource == request.plural
        });
        fits_resource && has(&self.api_groups, request.resource.group)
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
