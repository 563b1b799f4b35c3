//! The same edits are made to a tree and to plain data, and the tree's text must read as that data.
#![no_main]

use arbitrary::{Result, Unstructured};
use krm_fuzz::{Data, hard_string, known, text_and_choices};
use krm_yaml::{Document, Entry, Mapping, Node, Sequence, Step};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((text, mut choices)) = text_and_choices(input) else {
        return;
    };
    let Ok(mut document) = Document::parse(text) else {
        return;
    };
    if known::has_unstable_key(document.root()) {
        return;
    }
    let (original, mut data) = (document.entry().clone(), Data::of(document.root()));
    let mut log = Vec::new();
    while log.len() < 4 && !choices.is_empty() {
        let Ok(did) = edit(document.root_mut(), &mut data, &original, &mut choices) else {
            return;
        };
        log.push(did);
        // A copy may pass the limit of depth.
        let Ok(after) = document.to_yaml() else {
            return;
        };
        let read = Node::parse(after.as_str())
            .unwrap_or_else(|error| panic!("unreadable: {error}\n{text:?}\n{after:?}\n{log:?}"));
        assert_eq!(
            Data::of(read.view()),
            data,
            "other data\n{text:?}\n{after:?}\n{log:?}"
        );
    }
});

fn new_value(choices: &mut Unstructured<'_>, depth: usize) -> Result<Node> {
    Ok(
        match choices.int_in_range(0..=if depth == 0 { 3 } else { 5 })? {
            0 => hard_string(choices)?.into(),
            1 => Node::null(),
            2 => Node::plain(&hard_string(choices)?),
            3 => 7.into(),
            4 => {
                let items =
                    (0..choices.int_in_range(0..=2)?).map(|_| new_value(choices, depth - 1));
                items.collect::<Result<Sequence>>()?.into()
            }
            _ => {
                let mut mapping = Mapping::new();
                for _ in 0..choices.int_in_range(0..=2)? {
                    mapping.insert(&hard_string(choices)?, new_value(choices, depth - 1)?);
                }
                mapping.into()
            }
        },
    )
}

/// A new value, or one of the document's with its text.
fn gift(original: &Entry, choices: &mut Unstructured<'_>) -> Result<Entry> {
    if choices.arbitrary()? {
        return new_value(choices, 2).map(Entry::new);
    }
    let path = Data::of(original.value().view()).choose_path(choices)?;
    Ok(original
        .value()
        .clone()
        .entry_at_mut(path)
        .unwrap_or(&mut original.clone())
        .clone())
}

fn edit(
    root: &mut Node,
    data: &mut Data,
    original: &Entry,
    choices: &mut Unstructured<'_>,
) -> Result<String> {
    let (path, choice, gift) = (
        data.choose_path(choices)?,
        choices.int_in_range(0..=8)?,
        gift(original, choices)?,
    );
    let given = Data::of(gift.value().view());
    let did = match (choice, path.steps().split_last(), data.at(path.steps())) {
        (0, Some((last, parent)), _) => {
            root.remove_at(&path).unwrap();
            match (last, data.at(parent)) {
                (Step::Key(key), Data::Map(pairs)) => _ = pairs.remove(&Data::String(key.clone())),
                (Step::Index(index), Data::List(items)) => _ = items.remove(*index),
                _ => unreachable!(),
            }
            "remove"
        }
        (1, _, Data::Map(pairs)) => {
            let (key, mapping) = (
                hard_string(choices)?,
                root.at_mut(&path).unwrap().as_mapping_mut().unwrap(),
            );
            mapping.insert_entry(choices.int_in_range(0..=3)?, gift.clone().with_key(&key));
            pairs.insert(Data::String(key), given);
            "insert"
        }
        (1, _, Data::List(items)) => {
            let index = choices.int_in_range(0..=items.len())?;
            root.at_mut(&path)
                .unwrap()
                .as_sequence_mut()
                .unwrap()
                .entries_mut()
                .insert(index, gift.clone());
            items.insert(index, given);
            "insert"
        }
        (2, _, Data::List(items)) => {
            root.at_mut(&path)
                .unwrap()
                .as_sequence_mut()
                .unwrap()
                .entries_mut()
                .reverse();
            items.reverse();
            "reverse"
        }
        (3, Some(_), _) => {
            let comment = hard_string(choices)?;
            let set = choices.choose(&[Entry::set_line_comment, Entry::set_head_comment])?;
            set(
                root.entry_at_mut(&path).unwrap(),
                Some(&*comment).filter(|comment| !comment.is_empty()),
            );
            "comment"
        }
        (4, _, Data::Map(_) | Data::List(_)) => {
            let node = root.at_mut(&path).unwrap();
            let is_flow = !node.view().is_flow();
            node.as_mapping_mut()
                .into_iter()
                .for_each(|mapping| mapping.set_flow(is_flow));
            node.as_sequence_mut()
                .into_iter()
                .for_each(|sequence| sequence.set_flow(is_flow));
            "restyle"
        }
        (6, _, Data::Map(pairs)) => {
            let key = hard_string(choices)?;
            *root.make_at(path.clone().with(key.as_str())).unwrap() = gift.value().clone();
            pairs.insert(Data::String(key), given);
            "make"
        }
        (5, _, data) => {
            root.at_mut(&path).unwrap().update(gift.value().view());
            *data = given;
            "update"
        }
        (_, _, data) => {
            root.set_at(&path, gift.value().clone()).unwrap();
            *data = given;
            "set"
        }
    };
    Ok(format!("{did} at `{path}` with {:?}", gift.value()))
}
