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

use std::collections::HashSet;

use krm_fields::audit;
use krm_fields::kptfiles::broken_rule;
use krm_fields::scalars::{self, Trail};
use krm_fields::types::{FieldType, FieldTypes};
use krm_gocompat::quote;
use krm_sdk::secrets::{is_sensitive, looks_like_credential, shown};
use krm_sdk::yaml::{Document, Entry, NodeRef, Path, Step};
use krm_sdk::{Code, Context, Error, Function, KubeObject, ResourceList, Result, Results, slips};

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
        if let Some(key) = search.empty_key {
            let message = format!("`{key}` is empty, so the edit would apply everywhere; give it a value, or remove it");
            list.results.fault(Code::NearMiss, message);
        }
        let types = FieldTypes::of(&list.items);
        let spared = spared_of(&search, &types, &list.items);
        let (before, mut may_break_links) = (list.items.clone(), false);
        for (position, item) in list.items.iter_mut().enumerate() {
            if search.admits_file(item) && !spared.contains(&position) {
                may_break_links |= search_item(context, &search, &types, item, &mut list.results)?;
            }
        }
        if may_break_links {
            audit::report_broken_links(context, &before, list);
        }
        Ok(())
    });
    outcome.map_err(|error: Error| {
        error.reword(|reason| format!("failed to perform search-replace operation: \"{reason}\""))
    })?;
    if list.results.len() == reported {
        list.results.info("no matches");
    }
    Ok(())
}

/// The positions of the resources that cannot have the field which is to be created, if others can.
fn spared_of(search: &Search<'_>, types: &FieldTypes, items: &[KubeObject]) -> HashSet<usize> {
    let Some(steps) = search.path_to_create() else {
        return HashSet::new();
    };
    let path: Path = steps
        .iter()
        .map(|&step| step.parse().map_or(Step::from(step), Step::Index))
        .collect();
    let lacks_it = |item: &KubeObject| {
        let mut trial = item.clone();
        let refuses_as_kptfile = item.is_kptfile()
            && broken_rule(item).is_none()
            && trial
                .set_string(&path, search.put_value.unwrap_or_default())
                .is_ok()
            && broken_rule(&trial).is_some();
        refuses_as_kptfile
            || item.at(&path).is_none()
                && types.of_resource(item).unknown_key(path.steps()).is_some()
    };
    let admitted = items
        .iter()
        .enumerate()
        .filter(|(_, item)| search.admits_file(item));
    let (lacking, others): (Vec<_>, Vec<_>) = admitted.partition(|(_, item)| lacks_it(item));
    let is_spared = |(_, item): &(usize, &KubeObject)| item.is_kptfile() || !others.is_empty();
    lacking
        .into_iter()
        .filter(is_spared)
        .map(|(position, _)| position)
        .collect()
}

/// Returns whether it has set a field by which links find the item.
fn search_item(
    context: &Context,
    search: &Search<'_>,
    types: &FieldTypes,
    item: &mut KubeObject,
    results: &mut Results,
) -> Result<bool> {
    let (before, reported) = (item.clone(), results.len());
    let mut may_break_links = false;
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
        may_break_links |= value.is_some() && audit::may_break_links(trail.path());
        if let Some(value) = &value
            && let Some(reason) = scalars::set_text(entry.value_mut(), trail, value, &resource_type)
        {
            results
                .fault(Code::BadValue, reason)
                .at(&before, trail.path());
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
        may_break_links |= audit::may_break_links(&path);
        if let Some((key, known)) = resource_type.unknown_key(path.steps())
            && let Some(meant) = slips::meant_by(key, known)
        {
            let message = format!(
                "a {} has no field `{key}` here; did you mean `{meant}`?",
                item.kind()
            );
            results.fault(Code::NearMiss, message).at(&before, &path);
        } else if let Some(reason) = resource_type.at(path.steps()).refusal_of(text) {
            results.fault(Code::BadValue, reason).at(&before, &path);
        }
        item.at(&path)
            .into_iter()
            .for_each(|value| report(results, Trail::of(&path), value, text));
    }
    let is_json = || before.file().is_some_and(|file| file.ends_with(".json"));
    if search.put_comment.is_some() && results.len() > reported && is_json() {
        let message = "JSON cannot hold the comment; convert the file to YAML";
        results.warning(message).about(&before);
    }
    Ok(may_break_links)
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
