//! Keeping the links of a list after its resources were renamed or moved.

use krm_core::{Code, Context, Error, KubeObject, Result, Results};

use super::gone::{Change, Gone};
use super::index::{Resource, or_default};
use super::reference::{Form, Policy, Reference};
use super::rewrite::{Edit, apply_edits};
use super::{Links, claims, namespace_lists, text};
use crate::trail;

/// What [`Links::follow`] did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Followed<'a> {
    /// The references that it rewrote.
    pub edits: Vec<Edit<'a>>,
    /// How many of the namespaces in which selectors look it rewrote.
    pub namespaces: usize,
}

impl<'a> Links<'a> {
    /// Makes every link hold again, after a function has changed names or namespaces.
    ///
    /// `items` is the list that these links were taken from, in the same order, as it is now. A link
    /// that cannot be kept is a fault, and text that still names what is gone gets a warning. `option`
    /// is the field of the function's config that takes field specs, which the warnings recommend.
    /// It is empty if there is none.
    pub fn follow(
        &'a self,
        context: &Context,
        items: &mut [KubeObject],
        option: &str,
        results: &mut Results,
    ) -> Result<Followed<'a>> {
        if items.len() != self.items.len() {
            return Err(Error::new(
                "links can only be followed while no resource is added or removed",
            ));
        }
        let edited = items.to_vec();
        let before = &self.index.resources;
        let after: Vec<_> = (before.iter().zip(&edited))
            .map(|(resource, item)| resource.edited(item))
            .collect();
        let gone = Gone::between(self, &after);
        if gone.is_empty() {
            return Ok(Followed {
                edits: Vec::new(),
                namespaces: 0,
            });
        }

        let first_warning = results.len();
        let mut edits = Vec::new();
        for reference in &self.references {
            context.check_deadline()?;
            let step = Following {
                links: self,
                reference,
                after: &after,
                item: &edited[reference.source],
            };
            match (reference.target, reference.possible_target) {
                (Some(target), _) => edits.extend(step.keep(target, results)?),
                (None, Some(target)) => step.warn_of_doubt(target, results),
                (None, None) => edits.extend(step.follow_injected_secret(&gone)),
            }
        }
        let edits = apply_edits(&edits, items, option, results)?;

        let namespaces = namespace_lists::follow(self, &after, items)?;
        claims::report_lost_claims(before, self.items, items, results);
        gone.warn_of_mentions(context, items, first_warning, option, results)?;
        Ok(Followed { edits, namespaces })
    }

    /// Warns of text in `items` that has an old name of one of these resources, as
    /// [`follow`](Self::follow) does. Each old name comes with the position of its resource.
    pub fn warn_of_old_names(
        &self,
        context: &Context,
        items: &[KubeObject],
        old_names: &[(&str, usize)],
        option: &str,
        results: &mut Results,
    ) -> Result<()> {
        let resources = &self.index.resources;
        let changes = old_names.iter().map(|&(name, position)| {
            let new = resources[position];
            Change {
                old: Resource { name, ..new },
                new,
            }
        });
        let gone = Gone::of(self.items, resources, changes.filter(Change::is_rename));
        if gone.is_empty() {
            return Ok(());
        }
        gone.warn_of_mentions(context, items, 0, option, results)
    }
}

/// One reference, with the list as the function has left it.
struct Following<'a, 'f> {
    links: &'a Links<'a>,
    reference: &'a Reference<'a>,
    after: &'f [Resource<'f>],
    /// The source of the reference.
    item: &'f KubeObject,
}

impl<'a> Following<'a, '_> {
    fn has_changed(&self, position: usize) -> bool {
        let (old, new) = (&self.links.index.resources[position], &self.after[position]);
        (old.name, old.namespace) != (new.name, new.namespace)
    }

    /// The name and the namespace that the reference gives now. A field spec or the function itself
    /// may have written them. `None` if text with several parts was changed.
    fn current(&self) -> Option<(&str, Option<&str>)> {
        let reference = self.reference;
        let now = text(self.item.at(reference.path()))?;
        match reference.form {
            Form::Name | Form::Beside(_) | Form::BesideRequired => {
                let path = reference.namespace_path();
                Some((now, path.and_then(|path| text(self.item.at(path)))))
            }
            // Comparing a long annotation for each of its entries would be quadratic.
            Form::DependsOn(_) | Form::Mutation(_) => {
                Some((&reference.name, reference.namespace.as_deref()))
            }
            Form::Qualified | Form::Host => {
                let before = text(self.links.items[reference.source].at(reference.path()));
                (before == Some(now)).then_some((&reference.name, reference.namespace.as_deref()))
            }
        }
    }

    /// The edit that keeps the link, if it needs one.
    fn keep(&self, target: usize, results: &mut Results) -> Result<Option<Edit<'a>>> {
        let reference = self.reference;
        let (old, new) = (&self.links.index.resources[target], &self.after[target]);
        let (is_renamed, has_moved) = (old.name != new.name, old.namespace != new.namespace);
        let source = &self.after[reference.source];
        let stays_in_reach = new.namespace.is_empty()
            || or_default(source.namespace) == new.namespace
            || self.links.index.searches_everywhere(reference)
            || !has_moved && !self.has_changed(reference.source);
        let has_no_namespace = reference.form == Form::Name;
        if !is_renamed
            && (has_no_namespace && stays_in_reach || reference.policy == Policy::Namesake)
        {
            return Ok(None);
        }
        let Some((name, namespace)) = self.current() else {
            return Ok(None);
        };

        let needs_namespace = match namespace {
            _ if new.namespace.is_empty() => false,
            Some(given) => given != new.namespace,
            None if reference.form == Form::BesideRequired => {
                is_renamed || has_moved || !stays_in_reach
            }
            None => false,
        };
        if namespace.is_none() && needs_namespace && is_renamed && reference.is_ambiguous {
            return Err(self.ambiguity(old));
        }
        if namespace.is_none() && !needs_namespace && !stays_in_reach {
            let message = format!(
                "this field can no longer reach {new}, which is in another namespace now; move both resources together"
            );
            if reference.is_certain() {
                results
                    .fault(Code::BrokenLink, message)
                    .at(self.item, reference.path());
            } else {
                results
                    .warning(message)
                    .coded(Code::DoubtfulLink)
                    .at(self.item, reference.path());
            }
        }
        let edit = Edit {
            reference,
            name: (is_renamed && name == old.name).then(|| new.name.to_owned()),
            namespace: needs_namespace.then(|| new.namespace.to_owned()),
        };
        Ok((edit.name.is_some() || edit.namespace.is_some()).then_some(edit))
    }

    fn ambiguity(&self, target: &Resource<'_>) -> Error {
        let index = &self.links.index;
        let fitting = index
            .named(target.name, None)
            .map(|at| &index.resources[at])
            .filter(|resource| self.reference.wanted.fits(resource));
        let mut namespaces: Vec<_> = fitting.map(|each| or_default(each.namespace)).collect();
        namespaces.sort_unstable();
        namespaces.dedup();
        let message = format!(
            "multiple namespaces have a {} `{}`: {}; add a `namespace` here",
            target.kind,
            target.name,
            namespaces.join(", ")
        );
        Error::new(message).at(self.item, self.reference.path())
    }

    fn warn_of_doubt(&self, target: usize, results: &mut Results) {
        let source = &self.after[self.reference.source];
        let new = &self.after[target];
        // A move can bring the two together, and then nothing is left to doubt.
        let now_holds = self.reference.namespace.is_none()
            && (new.name, new.namespace) == (&self.reference.name, source.namespace);
        if self.has_changed(target) && !now_holds && self.reference.policy != Policy::Namesake {
            let old = &self.links.index.resources[target];
            let reason = match old.namespace {
                "" => "that resource had no namespace, and the references to it name several",
                _ => "this resource has no namespace",
            };
            let message = format!(
                "cannot tell whether this field means {old}, which is {new} now: {reason}; give it a namespace"
            );
            results
                .warning(message)
                .coded(Code::DoubtfulLink)
                .at(self.item, self.reference.path());
        }
    }

    /// cert-manager reads a CA from a Secret that the webhook makes in its own namespace when it starts.
    fn follow_injected_secret(&self, gone: &Gone<'_>) -> Option<Edit<'a>> {
        let key = trail::keys(&self.reference.trail).next_back()?;
        if key != "cert-manager.io/inject-ca-from-secret" {
            return None;
        }
        let namespace = gone.successor_of(self.current()?.1?)?;
        Some(Edit {
            reference: self.reference,
            name: None,
            namespace: Some(namespace.to_owned()),
        })
    }
}
