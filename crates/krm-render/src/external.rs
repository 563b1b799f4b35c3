//! The wire to a binary or a container, and the way back into the trees that have the files' layout.

use krm_exec::process::Finished;
use krm_sdk::annotations::{ID, LEGACY_ID};
use krm_sdk::kptfile::Stage;
use krm_sdk::yaml::{Entry, Kind, Mapping, Node, NodeRef, Path, Sequence, Step};
use krm_sdk::{Error, Finding, KubeObject, ResourceList, Result};

use crate::Record;

/// The list as kpt would send it.
pub(crate) fn request(list: &ResourceList) -> Result<Vec<u8>> {
    let mut sent = list.clone();
    for (item, id) in sent
        .items
        .iter_mut()
        .zip((1..).map(|id: usize| id.to_string()))
    {
        *item = item.with_host_annotations()?;
        item.set_strings(
            "metadata.annotations",
            [LEGACY_ID, ID].into_iter().zip([id.as_str(); 2]),
        )?;
    }
    Ok(sent.to_yaml()?.into_bytes())
}

pub(crate) fn take_answer(
    finished: Finished,
    stage: Stage,
    list: &mut ResourceList,
    record: &mut Record,
) -> Result<()> {
    record.stderr = String::from_utf8_lossy(&finished.stderr).into_owned();
    record.exit_code = finished
        .status
        .code()
        .ok_or_else(|| Error::new(format!("the function ended by {}", finished.status)))?;
    // Only `items: []` can mean that every resource goes.
    let is_silent = !finished.stdout.windows(5).any(|word| word == b"items");
    let answer = ResourceList::parse_any("stdout", finished.stdout);
    let results = answer.iter().flat_map(ResourceList::earlier_results);
    record.results = results.map(|result| located(result, &list.items)).collect();
    if record.exit_code != 0 || stage == Stage::Validators {
        return Ok(());
    } else if is_silent && answer.as_ref().is_ok_and(|answer| answer.items.is_empty()) {
        return Err(Error::new(
            "the function wrote nothing that is a resource or a list; to remove every resource, it must write a list with `items: []`",
        ));
    }
    let outputs = answer
        .map_err(|error| error.context("cannot read the function's output"))?
        .items;
    // JSON is not to spread into the user's YAML.
    let is_json = outputs.iter().all(|output| output.root().is_flow());
    let merged = outputs
        .into_iter()
        .map(|output| merge(output, is_json, &list.items));
    list.items = merged.collect::<Result<_>>()?;
    Ok(())
}

fn merge(mut output: KubeObject, is_json: bool, inputs: &[KubeObject]) -> Result<KubeObject> {
    let id = output
        .annotation(ID)
        .or(output.annotation(LEGACY_ID))
        .and_then(|id| id.parse::<usize>().ok());
    let input = id.and_then(|id| inputs.get(id.checked_sub(1)?));
    if is_json && input.is_none_or(|input| !input.root().is_flow()) {
        *output.entry_mut() = Entry::new(in_blocks(output.root()));
    }
    output.absorb_host_annotations(input)?;
    let Some(mut merged) = input.cloned() else {
        return Ok(output);
    };
    merged.entry_mut().update(output.entry().view());
    merged.take_place_of(&output);
    Ok(merged)
}

fn in_blocks(node: NodeRef<'_>) -> Node {
    match node.kind() {
        Kind::Mapping => node
            .pairs()
            .map(|(key, value)| (in_blocks(key), in_blocks(value)))
            .collect::<Mapping>()
            .into(),
        Kind::Sequence => node.items().map(in_blocks).collect::<Sequence>().into(),
        _ => node.as_str().map_or_else(|| node.to_node(), Node::from),
    }
}

/// An error or a warning with the position of what it names.
fn located(mut result: Finding, items: &[KubeObject]) -> Finding {
    let named = result
        .resource_ref
        .clone()
        .filter(|_| result.severity != krm_sdk::Severity::Info);
    let is_it = |item: &&KubeObject| {
        named
            .as_ref()
            .is_some_and(|named| (item.kind(), item.name()) == (&named.kind, &named.name))
            && named.as_ref().is_some_and(|named| {
                named.namespace.is_empty() || item.namespace() == Some(&named.namespace)
            })
            && result
                .file
                .as_ref()
                .is_none_or(|file| item.file() == Some(&file.path))
    };
    if let Some(item) = named.as_ref().and_then(|_| items.iter().find(is_it)) {
        let field = result.field.clone();
        let written = Path::from(field.as_ref().map_or("", |field| &field.path));
        let index_or_key = |step: &Step| match step {
            Step::Key(key) => key.parse().map_or_else(|_| step.clone(), Step::Index),
            index => index.clone(),
        };
        result.at(
            item,
            written.steps().iter().map(index_or_key).collect::<Path>(),
        );
        result.field = field;
    }
    result
}
