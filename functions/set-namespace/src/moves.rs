//! What a run has changed, and what follows from it.

use std::collections::{BTreeSet, HashMap};

use krm_fields::links::{Edit, Followed};
use krm_sdk::yaml::nearest_name;
use krm_sdk::{KubeObject, ResourceId, Results};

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
    /// The moved items and the renamed Namespaces as they were, each with its old namespace.
    moved: Vec<(&'a KubeObject, &'a str)>,
}

impl<'a> Moves<'a> {
    pub(crate) fn new(namespace: &'a str) -> Self {
        Self {
            namespace,
            tally: Tally::default(),
            moved: Vec::new(),
        }
    }

    /// Notes a change from `old`, which may be one of the identity of the item `moved`.
    pub(crate) fn count(&mut self, old: &'a str, moved: Option<&'a KubeObject>) {
        self.tally.add(old);
        self.moved.extend(moved.map(|item| (item, old)));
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
    pub(crate) fn warn_of_misspelt_matcher(
        &self,
        matcher: &str,
        items: &[KubeObject],
        results: &mut Results,
    ) {
        let namespaces: BTreeSet<_> = items.iter().filter_map(KubeObject::namespace).collect();
        if self.tally.count == 0
            && !namespaces.contains(self.namespace)
            && let Some(nearest) = nearest_name(matcher, namespaces).filter(|near| *near != matcher)
        {
            results.warning(format!(
                "`namespaceMatcher: {matcher}` matches nothing; did you mean `{nearest}`?"
            ));
        }
    }

    /// The identity that an item has after its move.
    fn new_id(&self, item: &KubeObject) -> ResourceId {
        if item.is("", "Namespace") {
            return ResourceId::new("", "Namespace", None, self.namespace);
        }
        ResourceId::new(item.group(), item.kind(), Some(self.namespace), item.name())
    }

    /// Reports the references that followed. The Go function has a line for `depends-on` from v0.4 on.
    pub(crate) fn report_followed(
        &self,
        followed: &Followed<'_>,
        is_current: bool,
        results: &mut Results,
    ) {
        let (mut depends_on, mut others) = (Tally::default(), 0);
        for Edit { reference, .. } in &followed.edits {
            if reference.is_depends_on() {
                depends_on.add(reference.namespace.as_ref().unwrap_or(&reference.name));
            } else {
                others += 1;
            }
        }
        if let Some(summary) = depends_on.summary(self.namespace) {
            results.info(format!("`depends-on` annotation {summary}"));
        } else if is_current {
            results.info("all `depends-on` annotations are up-to-date. no `namespace` changed");
        }
        if others > 0 {
            results.info(format!(
                "{others} other reference(s) followed the resources that moved"
            ));
        }
    }

    /// Items that had one identity before the run are not its doing.
    pub(crate) fn warn_of_duplicates(&self, items: &[&KubeObject], results: &mut Results) {
        // Usually no two items even share a name and a kind, which is quick to see.
        let mut names: Vec<_> = items
            .iter()
            .map(|item| (item.name(), item.kind()))
            .collect();
        names.sort_unstable();
        if names.windows(2).all(|pair| pair[0] != pair[1]) {
            return;
        }
        let mut arrivals: HashMap<ResourceId, Vec<&str>> = HashMap::new();
        for &(item, old) in &self.moved {
            arrivals.entry(self.new_id(item)).or_default().push(old);
        }
        let mut seen: HashMap<ResourceId, usize> = HashMap::new();
        // A cluster gives each resource with only a `generateName` a name of its own.
        for item in items.iter().filter(|item| !item.name().is_empty()) {
            let id = item.id();
            let Some(from) = arrivals.get(&id) else {
                continue;
            };
            let count = *seen.entry(id).and_modify(|count| *count += 1).or_insert(1);
            let came_from_several = count == 2 && from.iter().any(|old| *old != from[0]);
            let met_one_that_stayed =
                count == from.len() + 1 && from.iter().all(|old| *old == from[0]);
            if came_from_several || met_one_that_stayed {
                results.warning(format!(
                    "duplicate Resource(apiVersion={}, kind={}, Namespace={}, Name={})",
                    item.api_version(),
                    item.kind(),
                    item.namespace().unwrap_or_default(),
                    item.name(),
                ));
            }
        }
    }
}
