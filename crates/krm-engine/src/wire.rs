//! The text that a program is sent, and the way from its answer back into the trees that have the
//! files' layout.

use std::collections::HashMap;

use krm_core::annotations::{ID, LEGACY_ID};
use krm_core::host::differs_only_in_format;
use krm_core::host::generated::{ASKS_FOR_CLAIMS, Claim};
use krm_core::yaml::{Entry, Kind, Mapping, Node, NodeRef, Path, Sequence, Step};
use krm_core::{Finding, KubeObject, ResourceList, Result, Results, Severity};

/// The list as kpt would send it, below a comment that asks a generator for its claims.
pub(crate) fn to_text(mut sent: ResourceList) -> Result<Vec<u8>> {
    for (position, item) in sent.items.iter_mut().enumerate() {
        let id = (position + 1).to_string();
        *item = item.with_host_annotations()?;
        item.set_strings("metadata.annotations", [(LEGACY_ID, &*id), (ID, &*id)])?;
    }
    Ok([ASKS_FOR_CLAIMS, &sent.to_yaml()?].concat().into_bytes())
}

/// A program's items, each in the layout of the input that it came from. Programs print YAML in
/// their own way, and that alone must not change a file.
pub(crate) fn merge_back(
    outputs: Vec<KubeObject>,
    inputs: &[KubeObject],
) -> Result<Vec<KubeObject>> {
    // JSON is not to spread into the user's YAML.
    let is_json = outputs.iter().all(|output| output.root().is_flow());
    let by_identity: HashMap<_, _> = inputs.iter().map(|input| (input.id(), input)).collect();
    let mut merged_items = Vec::with_capacity(outputs.len());
    for output in outputs {
        let id = output.annotation(ID).or(output.annotation(LEGACY_ID));
        let position = id.and_then(|id| id.parse::<usize>().ok()?.checked_sub(1));
        let input = position.and_then(|position| inputs.get(position));
        let claim = Claim::received_with(&output);
        let mut merged = merge(output, is_json, input)?;
        // A generator makes its resources anew, without the number that pairs them with an input.
        if let Some(earlier) = input.or_else(|| by_identity.get(&merged.id()).copied())
            && differs_only_in_format(earlier, &merged)
        {
            *merged.entry_mut() = earlier.entry().clone();
        }
        if let Some(claim) = claim {
            claim.put_on(&mut merged);
        }
        merged_items.push(merged);
    }
    Ok(merged_items)
}

fn merge(mut output: KubeObject, is_json: bool, input: Option<&KubeObject>) -> Result<KubeObject> {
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

/// A program's results, with the position of what each error or warning names.
pub(crate) fn locate(results: Results, items: &[KubeObject]) -> Results {
    let mut by_name = HashMap::new();
    let is_fault = |result: &Finding| result.severity != Severity::Info;
    if results.iter().any(is_fault) {
        // A result may leave out the namespace or the file, so an item is listed in each way.
        for item in items {
            for namespace in [None, item.namespace()] {
                for file in [None, item.file()] {
                    let key = (item.kind(), item.name(), namespace, file);
                    by_name.entry(key).or_insert(item);
                }
            }
        }
    }
    let find = |result: &Finding| {
        let named = result.resource_ref.as_ref().filter(|_| is_fault(result))?;
        let namespace = Some(named.namespace.as_str()).filter(|namespace| !namespace.is_empty());
        let file = result.file.as_ref().map(|file| file.path.as_str());
        let key = (named.kind.as_str(), named.name.as_str(), namespace, file);
        by_name.get(&key).map(|&item| item.clone())
    };
    let located = results.into_iter().map(|mut result| {
        if let Some(item) = find(&result) {
            let field = result.field.clone();
            let path = field.as_ref().map_or("", |field| &field.path);
            result.at(&item, with_indexes(path));
            result.field = field;
        }
        result
    });
    located.collect()
}

/// Go functions write an index as `ports.0`.
fn with_indexes(path: &str) -> Path {
    let index_or_key = |step: &Step| match step {
        Step::Key(key) => key.parse().map_or_else(|_| step.clone(), Step::Index),
        index => index.clone(),
    };
    Path::from(path).steps().iter().map(index_or_key).collect()
}
