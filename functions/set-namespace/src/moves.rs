//! What a run has changed, and what follows from it.

use std::collections::BTreeSet;

use krm_fields::links::{Edit, Followed};
use krm_sdk::yaml::nearest_name;
use krm_sdk::{Code, KubeObject, Results, slips};

#[derive(Default)]
struct Tally {
    old: BTreeSet<String>,
    count: usize,
}

impl Tally {
    fn add(&mut self, old: &str) {
        self.count += 1;
        if !self.old.contains(old) {
            self.old.insert(old.to_owned());
        }
    }

    fn summary(&self, new: &str) -> Option<String> {
        let old = self
            .old
            .iter()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" ");
        (self.count > 0).then(|| {
            format!(
                "namespace [{old}] updated to \"{new}\", {} value(s) changed",
                self.count
            )
        })
    }
}

pub(crate) struct Moves<'a> {
    namespace: &'a str,
    tally: Tally,
    /// The namespaces that the package is leaving.
    left: BTreeSet<&'a str>,
}

impl<'a> Moves<'a> {
    pub(crate) fn new(namespace: &'a str) -> Self {
        Self {
            namespace,
            tally: Tally::default(),
            left: BTreeSet::new(),
        }
    }

    /// Notes a change from `old`, which may be one of the identity of the item `moved`.
    pub(crate) fn count(&mut self, old: &'a str, moved: Option<&'a KubeObject>) {
        self.tally.add(old);
        // Installs put a Role into the cluster's own namespaces to read what others keep there.
        let is_a_guest = |item: &KubeObject| {
            old.starts_with("kube-") && matches!(item.kind(), "Role" | "RoleBinding")
        };
        if !self.left.contains(old) && moved.is_some_and(|item| !is_a_guest(item)) {
            self.left.insert(old);
        }
    }

    pub(crate) fn is_leaving(&self, namespace: &str) -> bool {
        self.left.contains(namespace)
    }

    pub(crate) fn report(&self, results: &mut Results) {
        let unchanged = || {
            format!(
                "all matching namespaces are already \"{}\". no value changed",
                self.namespace
            )
        };
        results.info(self.tally.summary(self.namespace).unwrap_or_else(unchanged));
    }

    /// A matcher that matches nothing is usual on a second run, when the items have moved already.
    pub(crate) fn report_misspelt_matcher(
        &self,
        matcher: &str,
        items: &[KubeObject],
        results: &mut Results,
    ) {
        let mut namespaces: BTreeSet<_> = items.iter().filter_map(KubeObject::namespace).collect();
        let has_moved_before = namespaces.remove(self.namespace);
        if self.tally.count > 0 || namespaces.contains(matcher) {
            return;
        }
        let message = |meant| {
            format!("`namespaceMatcher: {matcher}` matches nothing; did you mean `{meant}`?")
        };
        if let Some(meant) = slips::meant_by(matcher, namespaces.iter().copied()) {
            results.fault(Code::NearMiss, message(meant));
        } else if let Some(nearest) =
            nearest_name(matcher, namespaces).filter(|_| !has_moved_before)
        {
            results
                .warning(message(nearest))
                .coded(Code::EmptySelection);
        }
    }

    /// Reports the references that followed.
    pub(crate) fn report_followed(&self, followed: &Followed<'_>, results: &mut Results) {
        let (mut depends_on, mut others) = (Tally::default(), followed.namespaces);
        for Edit { reference, .. } in &followed.edits {
            if reference.is_depends_on() {
                depends_on.add(reference.namespace.as_ref().unwrap_or(&reference.name));
            } else {
                others += 1;
            }
        }
        if let Some(summary) = depends_on.summary(self.namespace) {
            results.info(format!("`depends-on` annotation {summary}"));
        }
        if others > 0 {
            results.info(format!(
                "{others} other reference(s) followed the resources that moved"
            ));
        }
    }
}
