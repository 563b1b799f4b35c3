//! The maps of labels that must agree with a resource's own: those of its templates and its selectors.

use self::Write::{Add, Create, Overwrite};
use crate::pods;

/// What happens to a map of labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    /// It is created if need be, and gets every label.
    Create,
    /// If it is there, it gets every label.
    Add,
    /// It gets new values for the keys that it has, since a new key would change what it selects.
    Overwrite,
}

/// One row of the tables. Its paths are a [`Walk`](crate::Walk)'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LabelSite {
    /// The maps that the row applies in. These are never created.
    pub within: &'static str,
    /// The labels, from such a map.
    pub path: &'static str,
    /// What happens to them.
    pub write: Write,
    /// Whether they select pods, so that a cluster may refuse a change.
    pub is_selector: bool,
    /// Whether they are a selector, or another field that a cluster does not let change.
    pub is_fixed: bool,
    /// What each such map adds to the total that set-labels reports.
    pub weight: usize,
}

const fn metadata(within: &'static str, path: &'static str) -> LabelSite {
    LabelSite {
        within,
        path,
        write: Create,
        is_selector: false,
        is_fixed: false,
        weight: 1,
    }
}

const fn selector(within: &'static str, path: &'static str, write: Write) -> LabelSite {
    LabelSite {
        within,
        path,
        write,
        is_selector: true,
        is_fixed: true,
        weight: 1,
    }
}

const fn affinity(within: &'static str) -> LabelSite {
    LabelSite {
        weight: 0,
        ..selector(within, "labelSelector/matchLabels", Overwrite)
    }
}

/// A resource's own labels, and those of a pod template.
pub const OWN: LabelSite = metadata("", "metadata/labels");

/// The selectors in a pod template, from that template.
const POD_SELECTORS: &[LabelSite] = &[
    selector(
        "spec/topologySpreadConstraints[]",
        "labelSelector/matchLabels",
        Overwrite,
    ),
    affinity("spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution[]"),
    affinity(
        "spec/affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution[]/podAffinityTerm",
    ),
    affinity("spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution[]"),
    affinity(
        "spec/affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution[]/podAffinityTerm",
    ),
];

const PLAIN_SELECTOR: &[LabelSite] = &[selector("", "spec/selector", Create)];
const WORKLOAD_SELECTOR: LabelSite = selector("", "spec/selector/matchLabels", Create);
const OPTIONAL_SELECTOR: &[LabelSite] = &[selector("", "spec/selector/matchLabels", Overwrite)];
const STATEFUL_SET: &[LabelSite] = &[
    WORKLOAD_SELECTOR,
    LabelSite {
        weight: 2,
        is_fixed: true,
        ..metadata("spec/volumeClaimTemplates[]", "metadata/labels")
    },
];
const CRON_JOB: &[LabelSite] = &[
    metadata("spec/jobTemplate", "metadata/labels"),
    selector("spec/jobTemplate/spec", "selector/matchLabels", Overwrite),
];
const NETWORK_POLICY: &[LabelSite] = &[
    selector("", "spec/podSelector/matchLabels", Overwrite),
    selector(
        "spec/ingress[]/from[]",
        "podSelector/matchLabels",
        Overwrite,
    ),
    selector("spec/egress[]/to[]", "podSelector/matchLabels", Overwrite),
];

/// Where a kind has labels, beside its [`OWN`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KindLabels {
    /// The rows outside its pod template.
    pub sites: &'static [LabelSite],
    /// Its pod template, which has labels of its [`OWN`].
    pub template: Option<&'static str>,
    /// The selectors in that template.
    pub pod_selectors: &'static [LabelSite],
}

impl KindLabels {
    /// The labels of a built-in kind, in any version. A custom resource has none but its own.
    pub fn of(group: &str, kind: &str) -> Self {
        let sites = match (group, kind) {
            ("", "Service" | "ReplicationController") => PLAIN_SELECTOR,
            ("apps" | "extensions", "DaemonSet" | "Deployment" | "ReplicaSet") => {
                &[WORKLOAD_SELECTOR]
            }
            ("apps", "StatefulSet") => STATEFUL_SET,
            ("batch", "Job") | ("policy", "PodDisruptionBudget") => OPTIONAL_SELECTOR,
            ("batch", "CronJob") => CRON_JOB,
            ("networking.k8s.io", "NetworkPolicy") => NETWORK_POLICY,
            _ => &[],
        };
        let template = pods::template_path(kind).filter(|_| !sites.is_empty());
        Self {
            sites,
            template,
            pod_selectors: POD_SELECTORS,
        }
    }

    /// The labels as kustomize sees them. It takes some custom resources for the built-in kind of their name, and
    /// knows the selectors in the pod templates of two kinds only.
    pub fn in_kustomize(group: &str, version: &str, kind: &str) -> Self {
        let known = match kind {
            "Service" | "ReplicationController" if version == "v1" => Self::of("", kind),
            "DaemonSet" | "Deployment" | "ReplicaSet" => Self::of("apps", kind),
            _ => Self::of(group, kind),
        };
        let has_pod_selectors = group == "apps" && matches!(kind, "Deployment" | "StatefulSet");
        Self {
            pod_selectors: if has_pod_selectors {
                POD_SELECTORS
            } else {
                &[]
            },
            ..known
        }
    }
}

impl LabelSite {
    /// The row as kustomize applies it: a selector that is there gets new keys too.
    #[must_use]
    pub fn in_kustomize(self) -> Self {
        Self {
            write: if self.write == Overwrite {
                Add
            } else {
                self.write
            },
            ..self
        }
    }
}
