//! Finding what a selector takes among many resources, without reading them all each time.

use std::collections::HashMap;

use hcl_lang::Value;

use crate::{Matcher, Selector};

/// Something that a resource has and that a selector can ask for.
#[derive(PartialEq, Eq, Hash)]
enum Trait<'a> {
    Kind(&'a str),
    Name(&'a str),
    Namespace(&'a str),
    Label(&'a str, &'a str),
}

/// Resources by each of their traits, in their order.
pub(crate) struct Candidates<'a>(HashMap<Trait<'a>, Vec<&'a Value>>);

impl<'a> Candidates<'a> {
    pub(crate) fn new(resources: &'a [Value]) -> Self {
        let mut by_trait = HashMap::<_, Vec<_>>::new();
        for resource in resources {
            let metadata = |key| resource.get("metadata")?.get(key);
            let named = [
                resource
                    .get("kind")
                    .and_then(Value::as_str)
                    .map(Trait::Kind),
                metadata("name").and_then(Value::as_str).map(Trait::Name),
                metadata("namespace")
                    .and_then(Value::as_str)
                    .map(Trait::Namespace),
            ];
            let labels = metadata("labels")
                .and_then(Value::entries)
                .into_iter()
                .flatten();
            let labels = labels.filter_map(|(key, value)| Some(Trait::Label(key, value.as_str()?)));
            for own in named.into_iter().flatten().chain(labels) {
                by_trait.entry(own).or_default().push(resource);
            }
        }
        Self(by_trait)
    }

    /// Only the resources that have the selector's rarest trait are compared with it.
    pub(crate) fn select(&self, selector: &Selector) -> Vec<Value> {
        let mut traits = vec![Trait::Kind(&selector.kind)];
        traits.extend(selector.namespace.as_deref().map(Trait::Namespace));
        match &selector.matcher {
            Matcher::Name(name) => traits.push(Trait::Name(name)),
            Matcher::Labels(labels) => {
                traits.extend(labels.iter().map(|(key, value)| Trait::Label(key, value)));
            }
        }
        let fewest = traits
            .iter()
            .map(|own| self.0.get(own).map_or(&[][..], Vec::as_slice))
            .min_by_key(|resources| resources.len());
        let resources = fewest.unwrap_or_default().iter().copied();
        resources
            .filter(|resource| selector.matches(resource))
            .cloned()
            .collect()
    }
}
