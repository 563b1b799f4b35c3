//! Fills in the fields that setter comments mark.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - replicas: 1 # kpt-set: ${count}
//! functionConfig: {data: {count: 3}}
//! ";
//! let output = krm_sdk::run(&apply_setters::function(), &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("replicas: 3 # kpt-set: ${count}"));
//! ```

use std::collections::HashMap;

use krm_fields::redact::{is_sensitive, shown};
use krm_fields::scalars::{self, Trail};
use krm_gocompat::quote;
use krm_sdk::yaml::{Entry, EntryRef, Node, NodeRef, Sequence};
use krm_sdk::{Context, Docs, Error, KubeObject, Processor, ResourceList, Result, Results};
use krm_setters::{Pattern, list_of, text_of, visit_marks};

/// The README and metadata.yaml.
pub const DOCS: Docs = krm_sdk::docs!();

/// The function with its docs and needs, for a host's registry.
pub const FUNCTION: krm_sdk::Function =
    krm_sdk::Function::new(DOCS, |context, list| function().process(context, list));

/// The function.
pub fn function() -> impl Processor + Send + Sync {
    |context: &Context, list: &mut ResourceList| {
        apply(context, list).map_err(|error| error.context("failed to apply setters"))
    }
}

type Setters<'a> = HashMap<&'a str, NodeRef<'a>>;

fn apply(context: &Context, list: &mut ResourceList) -> Result<()> {
    let setters: Setters<'_> = context.config_data()?.into_iter().collect();
    // Packages that pin v0.1 rely on it to catch a setters file that is wired wrongly.
    let must_match = context.tag_is_in("v0.1");
    if must_match && setters.is_empty() {
        return Err(Error::new("input setters list cannot be empty"));
    }
    let reported = list.results.len();
    for item in &mut list.items {
        context.check_deadline()?;
        let before = item.clone();
        visit_marks(item, |trail, entry, pattern| {
            context.check_deadline()?;
            if !pattern.names().any(|name| setters.contains_key(name)) {
                return Ok(());
            }
            let path = trail.to_string();
            let is_sensitive = is_sensitive(&before, pattern.names().chain([path.as_str()]));
            let field = Field {
                item: &before,
                trail,
                path,
                pattern,
                setters: &setters,
                is_sensitive,
            };
            field.set(entry, &mut list.results)
        })?;
    }
    match (list.results.len() == reported, must_match) {
        (true, true) => return Err(Error::new("no matches for the input list of setters")),
        (true, false) => _ = list.results.info("no matches for input setter(s)"),
        _ => {}
    }
    Ok(())
}

/// A field whose mark refers to a given setter.
struct Field<'a> {
    item: &'a KubeObject,
    trail: Trail<'a>,
    path: String,
    pattern: &'a Pattern<'a>,
    setters: &'a Setters<'a>,
    is_sensitive: bool,
}

impl Field<'_> {
    fn set(self, entry: &mut Entry, results: &mut Results) -> Result<()> {
        let old = entry.value().clone();
        let new = match old.view().text() {
            Some(text) => self
                .fill(text)
                .inspect(|new| scalars::retype(entry.value_mut(), self.trail, new)),
            None => self.replace_list(entry.value_mut()),
        };
        let new = shown(
            &new.map_err(|reason| Error::new(reason).at(self.item, self.trail.path()))?,
            self.is_sensitive,
        );
        let result = results
            .info(format!("set field value to {}", quote(&new)))
            .about(self.item);
        result
            .field(self.path)
            .current(shown(&as_text(old.view()), self.is_sensitive))
            .proposed(new);
        Ok(())
    }

    fn fill(&self, old: &str) -> Result<String, String> {
        let given = |name| Some((name, self.setters.get(name)?.kind()));
        if let Some((name, kind)) = self
            .pattern
            .names()
            .filter_map(given)
            .find(|(_, kind)| !kind.is_scalar())
        {
            return Err(format!(
                "the setter `{name}` is {kind}, but this field is a scalar"
            ));
        }
        let read_back = self.pattern.read_back(old);
        let value_of = |name: &str| match self.setters.get(name) {
            Some(&value) => text_of(value),
            None => read_back
                .iter()
                .find(|(own, _)| *own == name)
                .map(|&(_, value)| value),
        };
        self.pattern.fill(value_of).map_err(|missing| {
            let references: Vec<_> = missing.iter().map(|name| format!("${{{name}}}")).collect();
            format!(
                "values for setters [{}] must be provided",
                references.join(" ")
            )
        })
    }

    /// Returns the setter's text.
    fn replace_list(&self, list: &mut Node) -> Result<String, String> {
        let given = self
            .pattern
            .sole_name()
            .and_then(|name| self.setters.get(name));
        let &given = given.ok_or_else(|| {
            format!(
                "invalid setter pattern for array node: {}",
                quote(&self.pattern.to_string())
            )
        })?;
        let text = text_of(given).map_or_else(|| as_text(given), str::to_owned);
        let new = if text.trim().is_empty() {
            Some(Sequence::new().into())
        } else {
            list_of(given)
        };
        let new = new.ok_or_else(|| {
            format!(
                "input to array setter must be an array of values, but found {}",
                quote(&shown(&text, self.is_sensitive))
            )
        })?;
        let is_right_already = list.view() == new.view()
            && !list.view().is_flow()
            && !new.view().may_have_comment("#");
        if let Some(sequence) = list.as_sequence_mut().filter(|_| !is_right_already) {
            *sequence.entries_mut() = new.view().entries().map(EntryRef::to_entry).collect();
            sequence.set_flow(sequence.is_empty());
        }
        Ok(text)
    }
}

fn as_text(value: NodeRef<'_>) -> String {
    value
        .text()
        .map_or_else(|| format!("{value:?}"), str::to_owned)
}
