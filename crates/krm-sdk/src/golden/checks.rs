//! What must hold for every golden case, whatever its snapshot says.

use std::fmt::Debug;

use crate::annotations::{ID, LEGACY_ID};
use crate::{Context, Error, KubeObject, Processor, ResourceList, Result, Results, execute};

/// Runs the function as kpt runs a binary, and compares that with its output in process.
pub(super) fn same_under_kpt(
    function: &impl Processor,
    context: &Context,
    input: &ResourceList,
    in_process: &ResourceList,
) -> Result<()> {
    const FAULT: &str = "the function behaves differently under kpt, which adds annotations to \
                         every item (see `KubeObject::user_annotations`)";
    let mut sent = input.clone();
    for (position, item) in sent.items.iter_mut().enumerate() {
        let id = (position + 1).to_string();
        if item.set_annotation(ID, &id).is_err() {
            // The case is about broken metadata, which kpt could not send.
            return Ok(());
        }
        item.set_annotation(LEGACY_ID, &id)?;
        item.set_annotation("internal.config.kubernetes.io/seqindent", "compact")?;
    }
    let mut list = ResourceList::parse(sent.to_yaml()?)?;
    let passed = execute(function, context, &mut list);
    let sides = ["in process", "under kpt"];
    let (own, kpt) = (reported(&in_process.results), reported(&list.results));
    compare(FAULT, sides, &own, &kpt)?;
    if passed {
        let received = ResourceList::parse(list.to_yaml()?)?;
        compare(FAULT, sides, &saved(in_process), &saved(&received))?;
    }
    Ok(())
}

/// Runs the function on its own output.
pub(super) fn second_run_changes_nothing(
    function: &impl Processor,
    context: &Context,
    first: &ResourceList,
) -> Result<()> {
    const ADVICE: &str = "if that is by design, say why in a file `_unsettled` in the case";
    let mut second = first.clone();
    second.results = Results::new();
    execute(function, context, &mut second);
    if let Some(error) = second.results.errors().next() {
        return Err(Error::new(format!(
            "a second run fails ({ADVICE}): {error}"
        )));
    }
    let fault = format!("a second run changes the items ({ADVICE})");
    let sides = ["first run", "second run"];
    compare(&fault, sides, &saved(first), &saved(&second))
}

/// Each item as a host would save it, with its file.
fn saved(list: &ResourceList) -> Vec<(Option<&str>, KubeObject)> {
    let mut items = Vec::new();
    for item in &list.items {
        let mut data = item.without_host_annotations();
        // A host cannot tell an empty map from one that held only its own annotations.
        for path in ["metadata.annotations", "metadata"] {
            if data
                .at(path)
                .is_some_and(|map| map.is_null() || map.is_empty())
            {
                data.remove(path);
            }
        }
        items.push((item.file(), data));
    }
    items
}

/// The results without their line numbers, which only a host that reads the files knows.
fn reported(results: &Results) -> Vec<String> {
    let lines = results.iter().map(|result| {
        let field = result.field.as_ref().map(|field| &field.path);
        let (severity, resource, file) = (result.severity, &result.resource_ref, &result.file);
        format!(
            "{severity:?}: {} {resource:?} {field:?} {file:?}",
            result.message
        )
    });
    lines.collect()
}

/// Fails with the first pair of entries that differ.
fn compare<T: PartialEq + Debug>(fault: &str, sides: [&str; 2], a: &[T], b: &[T]) -> Result<()> {
    let Some(position) = (0..a.len().max(b.len())).find(|&at| a.get(at) != b.get(at)) else {
        return Ok(());
    };
    let show = |entry: Option<&T>| entry.map_or("nothing".to_owned(), |entry| format!("{entry:?}"));
    let [first, second] = sides;
    Err(Error::new(format!(
        "{fault}\n{first}: {}\n{second}: {}",
        show(a.get(position)),
        show(b.get(position))
    )))
}
