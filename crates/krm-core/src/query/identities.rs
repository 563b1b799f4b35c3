//! Choosing among many resources by identity, without reading each again.

use std::collections::{BTreeSet, HashMap};

use krm_gocompat::Regex;

use crate::{KubeObject, Result};

const KIND: usize = 2;
const NAME: usize = 3;
const NAMESPACE: usize = 4;
const INDEXED: [usize; 3] = [KIND, NAME, NAMESPACE];

/// Group, version, kind, name and namespace.
type Identity = [String; 5];

/// The parts of an identity to look for. An empty one matches anything, and the namespace `default` also matches none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IdentitySelector<'a> {
    /// The API group to look for, such as `apps`.
    pub group: &'a str,
    /// The API version to look for, such as `v1`.
    pub version: &'a str,
    /// The `kind` to look for.
    pub kind: &'a str,
    /// The `metadata.name` to look for.
    pub name: &'a str,
    /// The `metadata.namespace` to look for.
    pub namespace: &'a str,
}

impl IdentitySelector<'_> {
    /// Takes each part as plain text.
    pub fn literal(self) -> IdentityPattern {
        let parts = [
            self.group,
            self.version,
            self.kind,
            self.name,
            self.namespace,
        ];
        IdentityPattern(parts.map(|text| Part {
            text: text.to_owned(),
            regex: None,
        }))
    }

    /// Takes each part as a regular expression over the whole value.
    pub fn regular(self) -> Result<IdentityPattern> {
        let mut pattern = self.literal();
        for part in &mut pattern.0 {
            if !krm_gocompat::is_literal(&part.text) {
                part.regex = Some(krm_gocompat::whole_regex(&part.text)?);
            }
        }
        Ok(pattern)
    }
}

/// As kustomize shows it: `Deployment.[noVer].apps/web.[noNs]`.
impl std::fmt::Display for IdentitySelector<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let or = |part, blank| if str::is_empty(part) { blank } else { part };
        let (group, version) = (or(self.group, "[noGrp]"), or(self.version, "[noVer]"));
        let (kind, name) = (or(self.kind, "[noKind]"), or(self.name, "[noName]"));
        let namespace = or(self.namespace, "[noNs]");
        write!(f, "{kind}.{version}.{group}/{name}.{namespace}")
    }
}

#[derive(Clone, Debug)]
struct Part {
    text: String,
    regex: Option<Regex>,
}

impl Part {
    fn matches(&self, value: &str) -> bool {
        match &self.regex {
            Some(regex) => regex.is_match(value),
            None => self.text.is_empty() || self.text == value,
        }
    }

    fn exact(&self) -> Option<&str> {
        (self.regex.is_none() && !self.text.is_empty()).then_some(&self.text)
    }
}

/// A compiled [`IdentitySelector`], to give to [`Identities::find`].
#[derive(Clone, Debug)]
pub struct IdentityPattern([Part; 5]);

impl IdentityPattern {
    /// Whether the pattern has no requirement, and so matches every item.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|part| part.text.is_empty())
    }

    fn matches(&self, identity: &Identity) -> bool {
        // Kinds and names rule out the most.
        [KIND, NAME, 0, 1, NAMESPACE].into_iter().all(|at| {
            let (part, value) = (&self.0[at], &identity[at]);
            part.matches(value)
                || at == NAMESPACE
                    && value.is_empty()
                    && part.text.contains("default")
                    && part.matches("default")
        })
    }
}

/// The identities of a list of items, indexed by kind, name and namespace. The earlier ones that kustomize records count too.
#[derive(Clone, Debug, Default)]
pub struct Identities {
    of_item: Vec<Vec<Identity>>,
    /// For each [indexed](INDEXED) part, the items with each value. It keeps the values that an
    /// item has lost, so a hit must still be matched.
    by_part: [HashMap<String, BTreeSet<usize>>; INDEXED.len()],
}

impl Identities {
    /// Reads the identities of the items.
    pub fn of(items: &[KubeObject]) -> Self {
        let mut identities = Self::default();
        for (position, item) in items.iter().enumerate() {
            identities.refresh(position, item);
        }
        identities
    }

    /// Reads an item again, after an edit that may have changed its identity.
    pub fn refresh(&mut self, position: usize, item: &KubeObject) {
        let (group, version) = (item.group(), item.version());
        let earlier = |part| {
            item.annotation(part)
                .into_iter()
                .flat_map(|list| list.split(','))
        };
        let earlier = earlier("internal.config.kubernetes.io/previousNames")
            .zip(earlier("internal.config.kubernetes.io/previousNamespaces"))
            .zip(earlier("internal.config.kubernetes.io/previousKinds"));
        let identity =
            |kind, name, namespace| [group, version, kind, name, namespace].map(str::to_owned);
        let namespace = item.namespace().unwrap_or_default();
        let mut all = vec![identity(item.kind(), item.name(), namespace)];
        all.extend(earlier.map(|((name, namespace), kind)| identity(kind, name, namespace)));
        for identity in &all {
            for (part, index) in INDEXED.into_iter().zip(&mut self.by_part) {
                let value = match identity[part].as_str() {
                    "" if part == NAMESPACE => "default",
                    value => value,
                };
                index.entry(value.to_owned()).or_default().insert(position);
            }
        }
        self.of_item
            .resize_with(self.of_item.len().max(position + 1), Vec::new);
        self.of_item[position] = all;
    }

    /// Whether the item at a position matches.
    pub fn matches(&self, position: usize, pattern: &IdentityPattern) -> bool {
        self.of_item
            .get(position)
            .is_some_and(|all| all.iter().any(|identity| pattern.matches(identity)))
    }

    /// The positions of the items that match, in order.
    pub fn find(&self, pattern: &IdentityPattern) -> Vec<usize> {
        let matches = |position: &usize| self.matches(*position, pattern);
        let indexes = INDEXED.into_iter().zip(&self.by_part);
        let hits = indexes.filter_map(|(part, index)| Some(index.get(pattern.0[part].exact()?)));
        match hits.min_by_key(|hits| hits.map_or(0, BTreeSet::len)) {
            Some(Some(fewest)) => fewest.iter().copied().filter(matches).collect(),
            Some(None) => Vec::new(),
            None => (0..self.of_item.len()).filter(matches).collect(),
        }
    }
}
