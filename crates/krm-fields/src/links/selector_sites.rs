//! Where resources have label selectors, and where they describe pods.

use krm_core::KubeObject;
use krm_core::yaml::{NodeRef, Path};

use super::index::Resource;
use super::reference::ends_with;
use super::selection::{Labelled, LabelledRole};
use super::{LabelSelector, Requirement};
use crate::pods;
use crate::trail::{self, Turn};

/// What a selector is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SelectorRole {
    /// A workload's selector for the pods of its own template.
    Own,
    /// The pods of a Service, a NetworkPolicy or a PodDisruptionBudget.
    Pods,
    /// The pods of an affinity or spread term.
    Placement,
    /// The Services or pods that the Prometheus operator scrapes.
    Monitor,
    /// Any other, such as one for Namespaces, or one in a custom resource that we do not know.
    Other,
}

/// Which labels a selector tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Pods,
    Kind(&'static str),
    Anything,
}

/// The namespaces in which a selector looks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Reach<'a> {
    /// That of its own resource, which is empty for none.
    Home(&'a str),
    Everywhere,
    /// Those that are listed, and those that a selector for Namespaces takes.
    Chosen(Vec<&'a str>, Option<LabelSelector>),
}

/// A label selector in a resource.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SelectorSite<'a> {
    /// The position of the resource that has it.
    pub source: usize,
    /// What it is for.
    pub role: SelectorRole,
    /// Its conditions. There is at least one.
    pub selector: LabelSelector,
    pub(super) subject: Subject,
    pub(super) reach: Reach<'a>,
    pub(super) trail: Vec<Turn<'a>>,
    is_plain_map: bool,
}

impl SelectorSite<'_> {
    /// The selector's field.
    pub fn path(&self) -> Path {
        trail::to_path(&self.trail)
    }

    /// Whether it is certainly meant to go on matching what it matches. People change labels on
    /// purpose to leave a selector for Namespaces, or one that excludes something.
    pub fn is_certain(&self) -> bool {
        let excludes = |each: &Requirement| each.allows(None);
        !matches!(self.subject, Subject::Anything | Subject::Kind("Namespace"))
            && !self.selector.requirements.iter().any(excludes)
    }

    /// The map of the labels that it requires, which may be absent.
    pub fn labels_path(&self) -> Path {
        if self.is_plain_map {
            self.path()
        } else {
            self.path().with("matchLabels")
        }
    }
}

/// Collects the selectors and the pod templates of one resource.
pub(super) struct Finder<'a, 'f> {
    pub(super) source: usize,
    pub(super) resource: &'f Resource<'a>,
    pub(super) trail: Vec<Turn<'a>>,
    pub(super) selectors: &'f mut Vec<SelectorSite<'a>>,
    pub(super) labelled: &'f mut Vec<Labelled<'a>>,
}

const TERM_LISTS: [&str; 2] = [
    "requiredDuringSchedulingIgnoredDuringExecution",
    "preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm",
];

impl<'a> Finder<'a, '_> {
    pub(super) fn find(&mut self, item: &'a KubeObject) {
        let root = item.root();
        if !self.resource.is_built_in {
            return self.at(root, "spec", &mut Self::custom_spec);
        }
        let kind = self.resource.kind;
        let home = Reach::Home(self.resource.namespace);
        let mut add = |path, role, subject, reach: &Reach<'a>| {
            self.at(root, path, &mut |finder, node| {
                finder.add(node, role, subject, reach.clone());
            });
        };
        let (other, everywhere) = (SelectorRole::Other, &Reach::Everywhere);
        match kind {
            "Service" | "PodDisruptionBudget" => {
                add("spec/selector", SelectorRole::Pods, Subject::Pods, &home);
            }
            "DaemonSet"
            | "Deployment"
            | "Job"
            | "ReplicaSet"
            | "ReplicationController"
            | "StatefulSet" => add("spec/selector", SelectorRole::Own, Subject::Pods, &home),
            "CronJob" => {
                let path = "spec/jobTemplate/spec/selector";
                add(path, SelectorRole::Own, Subject::Pods, &home);
            }
            "NetworkPolicy" => {
                add("spec/podSelector", SelectorRole::Pods, Subject::Pods, &home);
                for peers in ["spec/ingress/from", "spec/egress/to"] {
                    self.at(root, peers, &mut |finder, peer| {
                        finder.term(peer, "podSelector", SelectorRole::Pods);
                    });
                }
            }
            "ClusterRole" => {
                let path = "aggregationRule/clusterRoleSelectors";
                add(path, other, Subject::Kind("ClusterRole"), everywhere);
            }
            "PersistentVolumeClaim" => {
                let volumes = Subject::Kind("PersistentVolume");
                add("spec/selector", other, volumes, everywhere);
            }
            "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
                let namespaces = Subject::Kind("Namespace");
                add("webhooks/namespaceSelector", other, namespaces, everywhere);
            }
            _ => {}
        }
        if let Some(path) = pods::template_path(kind) {
            self.at(root, path, &mut |finder, template| {
                finder.template(template, LabelledRole::Template);
            });
        }
    }

    /// Calls `visit` on each map that a path reaches. It enters every list on its way.
    fn at(
        &mut self,
        node: NodeRef<'a>,
        path: &'static str,
        visit: &mut dyn FnMut(&mut Self, NodeRef<'a>),
    ) {
        if node.is_sequence() {
            for (index, element) in node.items().enumerate() {
                self.trail.push(Turn::Index(index));
                self.at(element, path, visit);
                self.trail.pop();
            }
        } else if !path.is_empty() {
            let (key, rest) = crate::walk::split_first(path);
            if let Some(child) = node.get(key) {
                self.trail.push(Turn::Key(key));
                self.at(child, rest, visit);
                self.trail.pop();
            }
        } else if node.is_mapping() {
            visit(self, node);
        }
    }

    fn add(&mut self, node: NodeRef<'a>, role: SelectorRole, subject: Subject, reach: Reach<'a>) {
        let (selector, is_plain_map) = read_selector(node);
        self.add_selector(selector, is_plain_map, role, subject, reach);
    }

    fn add_selector(
        &mut self,
        selector: LabelSelector,
        is_plain_map: bool,
        role: SelectorRole,
        subject: Subject,
        reach: Reach<'a>,
    ) {
        // No label can break an empty selector, but a move can take its matches out of its reach.
        if !selector.requirements.is_empty() || matches!(reach, Reach::Chosen(..)) {
            self.selectors.push(SelectorSite {
                source: self.source,
                role,
                selector,
                subject,
                reach,
                trail: self.trail.clone(),
                is_plain_map,
            });
        }
    }

    fn add_pods(&mut self, metadata: Option<NodeRef<'a>>, key: &'a str, role: LabelledRole) {
        let trail = [&self.trail[..], &[key, "labels"].map(Turn::Key)].concat();
        let labels = metadata.and_then(|map| map.get("labels"));
        self.labelled
            .push(Labelled::new(self.source, role, trail, labels));
    }

    fn template(&mut self, template: NodeRef<'a>, role: LabelledRole) {
        self.add_pods(template.get("metadata"), "metadata", role);
        self.at(template, "spec", &mut Self::placement);
    }

    fn placement(&mut self, pod_spec: NodeRef<'a>) {
        let mut term = |finder: &mut Self, term| {
            finder.term(term, "labelSelector", SelectorRole::Placement);
        };
        self.at(pod_spec, "topologySpreadConstraints", &mut term);
        self.at(pod_spec, "affinity", &mut |finder, affinity| {
            for side in ["podAffinity", "podAntiAffinity"] {
                finder.at(affinity, side, &mut |finder, terms| {
                    for list in TERM_LISTS {
                        finder.at(terms, list, &mut term);
                    }
                });
            }
        });
    }

    /// Reads a selector for pods beside the fields that choose its namespaces.
    fn term(&mut self, term: NodeRef<'a>, key: &'static str, role: SelectorRole) {
        let listed = names(term.get("namespaces"));
        let chooser = term.get("namespaceSelector").filter(|map| map.is_mapping());
        let reach = match chooser.map(LabelSelector::of) {
            Some(chooser) if chooser.requirements.is_empty() => Reach::Everywhere,
            None if listed.is_empty() => Reach::Home(self.resource.namespace),
            chooser => Reach::Chosen(listed, chooser),
        };
        self.at(term, key, &mut |finder, node| {
            finder.add(node, role, Subject::Pods, reach.clone());
        });
        // A peer with no selector takes every pod, and an affinity term takes none.
        if role == SelectorRole::Pods && term.get(key).is_none_or(NodeRef::is_null) {
            self.trail.push(Turn::Key(key));
            self.add_selector(LabelSelector::default(), false, role, Subject::Pods, reach);
            self.trail.pop();
        }
        self.at(term, "namespaceSelector", &mut |finder, node| {
            let namespaces = Subject::Kind("Namespace");
            finder.add(node, SelectorRole::Other, namespaces, Reach::Everywhere);
        });
    }

    fn custom_spec(&mut self, spec: NodeRef<'a>) {
        let home = Reach::Home(self.resource.namespace);
        let monitored = match (self.resource.group, self.resource.kind) {
            ("monitoring.coreos.com", "ServiceMonitor") => Some(Subject::Kind("Service")),
            ("monitoring.coreos.com", "PodMonitor") => Some(Subject::Pods),
            _ => None,
        };
        if let Some(subject) = monitored {
            let is_any = spec.at("namespaceSelector.any").and_then(NodeRef::as_bool);
            let reach = match names(spec.at("namespaceSelector.matchNames")) {
                _ if is_any == Some(true) => Reach::Everywhere,
                listed if listed.is_empty() => home,
                listed => Reach::Chosen(listed, None),
            };
            return self.at(spec, "selector", &mut |finder, node| {
                finder.add(node, SelectorRole::Monitor, subject, reach.clone());
            });
        }
        if is_workload(spec) {
            self.at(spec, "selector", &mut |finder, node| {
                finder.add(node, SelectorRole::Own, Subject::Pods, home.clone());
            });
            return self.at(spec, "template", &mut |finder, template| {
                finder.template(template, LabelledRole::CustomTemplate);
            });
        }
        if let Some(metadata) = spec.get("podMetadata") {
            self.add_pods(Some(metadata), "podMetadata", LabelledRole::OperatorPods);
        }
        self.unknown_selectors(spec);
    }

    fn unknown_selectors(&mut self, node: NodeRef<'a>) {
        let key = trail::keys(&self.trail).next_back().unwrap_or_default();
        let is_selector = |key: &str| ends_with(key.trim_end_matches('s'), "selector");
        // Istio writes a selector as `labels`, inside a `workloadSelector` or one of `subsets`.
        let parent = trail::keys(&self.trail).nth_back(1).unwrap_or_default();
        let is_labels = key == "labels" && (parent == "subsets" || is_selector(parent));
        let wraps_labels = node.get("labels").is_some_and(NodeRef::is_mapping);
        if (is_selector(key) || is_labels) && node.is_mapping() && !wraps_labels {
            // The labels of nodes are never in a list.
            if key != "nodeSelector" {
                let everywhere = Reach::Everywhere;
                self.add(node, SelectorRole::Other, Subject::Anything, everywhere);
            }
            return;
        }
        trail::for_each_collection(node, |turn, child| {
            if turn != Turn::Key("openAPIV3Schema") {
                self.trail.push(turn);
                self.unknown_selectors(child);
                self.trail.pop();
            }
        });
    }
}

/// Reads either form of a selector, and says whether it is a plain map of labels.
fn read_selector(node: NodeRef<'_>) -> (LabelSelector, bool) {
    if node.get("matchLabels").is_some() || node.get("matchExpressions").is_some() {
        (LabelSelector::of(node), false)
    } else {
        (LabelSelector::of_labels(node), true)
    }
}

/// Whether a custom resource has a pod template beside a selector that matches it.
fn is_workload(spec: NodeRef<'_>) -> bool {
    let Some(selector) = spec.get("selector") else {
        return false;
    };
    let Some(labels) = spec.at("template.metadata.labels") else {
        return false;
    };
    let (selector, _) = read_selector(selector);
    !selector.requirements.is_empty() && selector.matches(|key| labels.get(key)?.text())
}

fn names(list: Option<NodeRef<'_>>) -> Vec<&str> {
    let elements = list.into_iter().flat_map(NodeRef::items);
    elements.filter_map(NodeRef::text).collect()
}
