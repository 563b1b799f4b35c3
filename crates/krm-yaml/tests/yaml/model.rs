//! Random edits, made both to our tree and to the data that serde_yaml read from the same text.

use fastrand::Rng;
use krm_yaml::{Entry, Node, Path, Step};
use serde::Deserialize;
use serde_yaml::{Mapping, Value};

/// The documents of a text with their merge keys applied, if serde_yaml accepts it.
pub(crate) fn read_all(text: &str) -> Result<Vec<Value>, serde_yaml::Error> {
    let text = text.trim_start_matches('\u{feff}');
    serde_yaml::Deserializer::from_str(text)
        .map(|document| Value::deserialize(document).map(merged))
        .collect()
}

fn merged(value: Value) -> Value {
    match value {
        Value::Sequence(items) => items.into_iter().map(merged).collect(),
        Value::Mapping(pairs) => {
            let mut own: Mapping = pairs
                .into_iter()
                .map(|(key, value)| (key, merged(value)))
                .collect();
            let sources = match own.shift_remove("<<") {
                Some(Value::Sequence(sources)) => sources,
                other => other.into_iter().collect(),
            };
            for (key, value) in sources.iter().filter_map(Value::as_mapping).flatten() {
                own.entry(key.clone()).or_insert(value.clone());
            }
            own.into()
        }
        other => other,
    }
}

const PIECES: [&str; 44] = [
    "word", "x", " ", "  ", "\n", "\n", "\n\n", "\t", ": ", " #", "#", "-", "- ", "'", "\"", "\\",
    ",", "[", "}", "?", "*", "&", "!", "|", "%", "---", "...", "1", "0x", ".5", "e3", "_", "on",
    "null", "~", "é", "🚀", "\r", "\u{85}", "\u{2028}", "\u{feff}", "\u{7}", ":", "=",
];

pub(crate) fn hard_string(rng: &mut Rng) -> String {
    (0..rng.usize(0..5))
        .map(|_| PIECES[rng.usize(..PIECES.len())])
        .collect()
}

fn new_value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 7 } else { 9 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.i64(-5..500).into(),
        3 => [0.5, -2.0, 1e30][rng.usize(..3)].into(),
        4 => "plain".into(),
        5 | 6 => hard_string(rng).into(),
        7 => (0..rng.usize(..3))
            .map(|_| new_value(rng, depth - 1))
            .collect(),
        _ => Value::Mapping(
            (0..rng.usize(..3))
                .map(|_| (hard_string(rng).into(), new_value(rng, depth - 1)))
                .collect(),
        ),
    }
}

fn children(value: &Value) -> Vec<(Step, &Value)> {
    match value {
        Value::Sequence(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| (index.into(), item))
            .collect(),
        Value::Mapping(pairs) => pairs
            .iter()
            .filter_map(|(key, value)| Some((key.as_str()?.into(), value)))
            .collect(),
        _ => Vec::new(),
    }
}

fn random_path(rng: &mut Rng, mut value: &Value) -> Path {
    let mut path = Path::new();
    while let Some((step, child)) = rng
        .choice(children(value))
        .filter(|_| path.is_empty() || rng.usize(..4) > 0)
    {
        path.push(step);
        value = child;
    }
    path
}

fn at<'a>(value: &'a mut Value, path: &Path) -> &'a mut Value {
    path.steps().iter().fold(value, |value, step| match step {
        Step::Key(key) => &mut value[key.as_str()],
        Step::Index(index) => &mut value[*index],
    })
}

#[derive(Clone)]
pub(crate) struct Pair {
    pub(crate) tree: Entry,
    pub(crate) data: Value,
}

impl Pair {
    /// A value with its text from `self`, or a new one.
    fn donate(&mut self, rng: &mut Rng) -> (Entry, Value) {
        if rng.bool() {
            let value = new_value(rng, 2);
            return (Entry::new(Node::encode(&value).unwrap()), value);
        }
        let path = random_path(rng, &self.data);
        let whole = self.tree.clone();
        let entry = whole
            .value()
            .clone()
            .entry_at_mut(&path)
            .cloned()
            .unwrap_or(whole);
        (entry, at(&mut self.data, &path).clone())
    }

    /// Makes one edit. Returns what it did, and the path of the entry that it changed or added.
    pub(crate) fn edit(&mut self, rng: &mut Rng, other: &Pair) -> (String, Path) {
        let (gift, gift_data) = if rng.bool() {
            self.donate(rng)
        } else {
            other.clone().donate(rng)
        };
        let path = random_path(rng, &self.data);
        let mut parent = path.clone();
        let last = parent.pop();
        let (root, choice) = (self.tree.value_mut(), rng.usize(..9));
        let mut changed = path.clone();
        let did = match (choice, last, at(&mut self.data, &path)) {
            (0 | 1, Some(last), _) => {
                root.remove_at(&path).unwrap();
                match (last, at(&mut self.data, &parent)) {
                    (Step::Key(key), Value::Mapping(pairs)) => drop(pairs.shift_remove(key)),
                    (Step::Index(index), Value::Sequence(items)) => drop(items.remove(index)),
                    _ => unreachable!(),
                }
                "remove"
            }
            (2 | 3, _, Value::Mapping(pairs)) => {
                let key = format!("{}k", hard_string(rng));
                let mapping = root.at_mut(&path).unwrap().as_mapping_mut().unwrap();
                mapping.insert_entry(rng.usize(..4), gift.clone().with_key(&key));
                pairs.insert(key.as_str().into(), gift_data);
                changed.push(key);
                "insert"
            }
            (2 | 3, _, Value::Sequence(items)) => {
                let index = rng.usize(..=items.len());
                root.at_mut(&path)
                    .unwrap()
                    .as_sequence_mut()
                    .unwrap()
                    .entries_mut()
                    .insert(index, gift.clone());
                items.insert(index, gift_data);
                changed.push(usize::MAX);
                "insert"
            }
            (4, _, Value::Mapping(_)) => {
                root.at_mut(&path)
                    .unwrap()
                    .as_mapping_mut()
                    .unwrap()
                    .entries_mut()
                    .reverse();
                "reverse"
            }
            (4, _, Value::Sequence(items)) => {
                root.at_mut(&path)
                    .unwrap()
                    .as_sequence_mut()
                    .unwrap()
                    .entries_mut()
                    .reverse();
                items.reverse();
                "reverse"
            }
            (5, Some(_), _) => {
                let (entry, comment) = (root.entry_at_mut(&path).unwrap(), hard_string(rng));
                let comment = rng.bool().then_some(comment.as_str());
                if rng.bool() {
                    entry.set_line_comment(comment)
                } else {
                    entry.set_head_comment(comment)
                }
                "comment"
            }
            (6, _, Value::Mapping(_) | Value::Sequence(_)) => {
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
            (7, _, data) => {
                root.at_mut(&path).unwrap().update(gift.value().view());
                *data = gift_data;
                "update"
            }
            (_, _, data) => {
                root.set_at(&path, gift.value().clone()).unwrap();
                *data = gift_data;
                "set"
            }
        };
        (format!("{did} at `{path}` (with {gift:?})"), changed)
    }
}
