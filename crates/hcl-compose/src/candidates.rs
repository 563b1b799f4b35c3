//! Finding what a selector takes among many resources, without reading them all each time.

use std::collections::HashMap;

use hcl_lang::Value;

use crate::{Matcher, Selector};

/// Something that a resource has and that a selector can ask for.
#[derive(PartialEq, Eq, Hash)]
enum Trait<'a> {
    ApiVersion(&'a str),
    Kind(&'a str),
    Name(&'a str),
    Namespace(&'a str),
    Label(&'a str, &'a str),
}

/// Resources, indexed by each of their traits.
pub(crate) struct Candidates<'a> {
    resources: &'a [Value],
    /// Each list ascends.
    positions: HashMap<Trait<'a>, Vec<usize>>,
}

impl<'a> Candidates<'a> {
    pub(crate) fn new(resources: &'a [Value]) -> Self {
        let mut positions = HashMap::<_, Vec<_>>::new();
        for (position, resource) in resources.iter().enumerate() {
            let text = |path: &[&str]| resource.text_at(path);
            let named = [
                text(&["apiVersion"]).map(Trait::ApiVersion),
                text(&["kind"]).map(Trait::Kind),
                text(&["metadata", "name"]).map(Trait::Name),
                text(&["metadata", "namespace"]).map(Trait::Namespace),
            ];
            let labels = resource.at(&["metadata", "labels"]);
            let labels = labels.and_then(Value::entries).into_iter().flatten();
            let labels = labels.filter_map(|(key, value)| Some(Trait::Label(key, value.as_str()?)));
            for own in named.into_iter().flatten().chain(labels) {
                positions.entry(own).or_default().push(position);
            }
        }
        Self {
            resources,
            positions,
        }
    }

    /// Only the resources that have the selector's rarest trait are compared with it.
    pub(crate) fn select(&self, selector: &Selector) -> Vec<Value> {
        let mut traits = vec![
            Trait::ApiVersion(&selector.api_version),
            Trait::Kind(&selector.kind),
        ];
        traits.extend(selector.namespace.as_deref().map(Trait::Namespace));
        match &selector.matcher {
            Matcher::Name(name) => traits.push(Trait::Name(name)),
            Matcher::Labels(labels) => {
                traits.extend(labels.iter().map(|(key, value)| Trait::Label(key, value)));
            }
        }
        let having = |own| self.positions.get(own).map_or(&[][..], Vec::as_slice);
        let mut lists: Vec<&[usize]> = traits.iter().map(having).collect();
        lists.sort_by_key(|list| list.len());
        let has_all = |at: &&usize| lists.iter().all(|list| list.binary_search(at).is_ok());
        let found = lists[0].iter().filter(has_all);
        found.map(|&at| self.resources[at].clone()).collect()
    }
}
