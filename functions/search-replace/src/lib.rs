//! Finds fields by value or path, and changes their values or comments.
//!
//! ```
//! let input = "
//! kind: ResourceList
//! items:
//! - {spec: {replicas: 1}}
//! functionConfig: {data: {by-path: spec.replicas, put-value: 3}}
//! ";
//! let output = krm_sdk::run(&search_replace::FUNCTION, &krm_sdk::Context::new(), input);
//! assert!(output.text.contains("{replicas: 3}"));
//! ```

mod pattern;
mod search;

use krm_fields::scalars::{self, Trail};
use krm_fields::types::{FieldType, FieldTypes};
use krm_gocompat::quote;
use krm_sdk::secrets::{is_sensitive, looks_like_credential, shown};
use krm_sdk::yaml::{Document, Entry, NodeRef, Path};
use krm_sdk::{Context, Error, Function, KubeObject, ResourceList, Result, Results};

use crate::search::Search;

/// The function, with its docs and what it needs from a host.
pub const FUNCTION: Function = Function::new(
    krm_sdk::docs!().with_schema(include_str!("../schema.json")),
    process,
)
.with_list_members();

fn process(context: &Context, list: &mut ResourceList) -> Result<()> {
    let reported = list.results.len();
    let outcome = Search::of(context).and_then(|search| {
        let types = FieldTypes::of(&list.items);
        let mut items = list
            .items
            .iter_mut()
            .filter(|item| search.admits_file(item));
        items.try_for_each(|item| search_item(context, &search, &types, item, &mut list.results))
    });
    outcome.map_err(|error| {
        error.reword(|reason| format!("failed to perform search-replace operation: \"{reason}\""))
    })?;
    if list.results.len() == reported {
        list.results.info("no matches");
    }
    Ok(())
}

fn search_item(
    context: &Context,
    search: &Search<'_>,
    types: &FieldTypes,
    item: &mut KubeObject,
    results: &mut Results,
) -> Result<()> {
    let (before, reported) = (item.clone(), results.len());
    let resource_type = types.of_resource(item);
    let verb = if search.put_value.or(search.put_comment).is_some() {
        "Mutated field value to"
    } else {
        "Matched field value"
    };
    let report = |results: &mut Results, trail: Trail<'_>, value: NodeRef<'_>, text: &str| {
        let path = trail.to_string();
        let is_secret = is_sensitive(&before, [path.as_str()])
            || value.text().is_some_and(looks_like_credential);
        results
            .info(format!("{verb} {}", quote(&shown(text, is_secret))))
            .about(&before)
            .field(path);
    };
    let creates = search.path_to_create().is_some();
    scalars::visit(item, None, |trail, entry| {
        context.check_deadline()?;
        let old = entry.value().clone();
        let Some((value, comment)) = search
            .edits_for(trail, old.view())
            .map_err(|error| error.at(&before, trail.path()))?
        else {
            return Ok(());
        };
        if let Some(value) = &value {
            scalars::set_text(entry.value_mut(), trail, value, &resource_type);
        }
        comment
            .iter()
            .for_each(|comment| entry.set_line_comment(Some(comment)));
        let text = value
            .filter(|_| creates)
            .map_or_else(|| as_yaml(entry), Ok)?;
        report(results, trail, entry.value().view(), &text);
        Ok(())
    })?;
    if let (Some(steps), Some(text)) = (search.path_to_create(), search.put_value)
        && results.len() == reported
    {
        let path = create(item, &resource_type, steps, text, search.put_comment)?;
        item.at(&path)
            .into_iter()
            .for_each(|value| report(results, Trail::of(&path), value, text));
    }
    Ok(())
}

fn create(
    item: &mut KubeObject,
    resource_type: &FieldType,
    steps: &[&str],
    text: &str,
    comment: Option<&str>,
) -> Result<Path> {
    let mut path = Path::new();
    for &step in steps {
        match (
            item.at(&path).filter(|parent| parent.is_sequence()),
            step.parse::<usize>(),
        ) {
            (Some(list), Ok(index)) if index < list.len() => path.push(index),
            (Some(_), _) => {
                return Err(Error::new(format!("this list has no element `{step}`")).at(item, path));
            }
            (None, _) => path.push(step),
        }
    }
    if steps.starts_with(&["metadata", "annotations"])
        && Trail::of(&["metadata", "annotations", &steps[2..].join(".")].into()).is_hosts()
    {
        return Err(Error::new("that annotation belongs to kpt, and is never changed").about(item));
    }
    if let Err(error) = resource_type.at_new(path.steps()) {
        let message = format!("{error}; a key with dots can be found, but not created");
        return Err(Error::new(message).at(item, error.path));
    }
    item.edit_tree(|root| {
        root.make_at(&path)
            .map(|field| *field = krm_sdk::yaml::Node::null())
    })?;
    // The visitor knows how a comment changes the brackets around it.
    scalars::visit(item, None, |trail, entry| {
        if *trail.path() == path {
            scalars::set_text(entry.value_mut(), trail, text, resource_type);
            comment
                .iter()
                .for_each(|comment| entry.set_line_comment(Some(comment)));
        }
        Ok(())
    })?;
    Ok(path)
}

/// A scalar with its quotes and its comment, or a list in brackets.
fn as_yaml(entry: &Entry) -> Result<String> {
    let mut alone = Entry::new(entry.value().clone());
    match alone.value_mut().as_sequence_mut() {
        Some(list) => {
            let values = list.entries().iter().map(|element| element.value().clone());
            *list = values.collect();
            list.set_flow(true);
        }
        None => alone.set_line_comment(entry.view().line_comment()),
    }
    Ok(Document::from(alone).to_yaml()?.trim_end().to_owned())
}
