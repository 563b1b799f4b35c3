//! JSON 6902, with operations that can be repeated on their own output.

use krm_fields::types::ListRule;
use krm_sdk::yaml::{Entry, Node, NodeRef, Path, nearest_name};
use krm_sdk::{Error, Result};

use crate::pointer::{Lost, Place, Pointer, selected, selector_in};
use crate::writer::Writer;

pub(crate) struct Operation {
    path: Pointer,
    action: Action,
}

enum Action {
    Add(Node),
    Replace(Node),
    Test(Node),
    Remove,
    Move(Pointer),
    Copy(Pointer),
}

pub(crate) fn read(patch: NodeRef<'_>) -> Result<Vec<Operation>> {
    let operation = |(number, written): (usize, NodeRef<'_>)| {
        let lacks = |key: &str| Error::new(format!("operation {number} needs `{key}`"));
        let pointer = |key| {
            written
                .get(key)
                .and_then(NodeRef::as_str)
                .map(Pointer::new)
                .ok_or_else(|| lacks(key))
        };
        let value = || {
            written
                .get("value")
                .map(NodeRef::to_node)
                .ok_or_else(|| lacks("value"))
        };
        let action = match written
            .get("op")
            .and_then(NodeRef::text)
            .ok_or_else(|| lacks("op"))?
        {
            "add" => Action::Add(value()?),
            "replace" => Action::Replace(value()?),
            "test" => Action::Test(value()?),
            "remove" => Action::Remove,
            "move" => Action::Move(pointer("from")?),
            "copy" => Action::Copy(pointer("from")?),
            other => {
                return Err(Error::new(format!(
                    "`{other}` is no operation; give add, remove, replace, move, copy or test"
                )));
            }
        };
        Ok(Operation {
            path: pointer("path")?,
            action,
        })
    };
    patch
        .items()
        .enumerate()
        .map(operation)
        .collect::<Result<_>>()
        .map(with_appends_together)
}

/// Moves each append to the last one for the same list, if nothing between them concerns that list.
/// Apart, a flag and its value would each be skipped if the list had it somewhere.
fn with_appends_together(operations: Vec<Operation>) -> Vec<Operation> {
    let mut ordered = Vec::<Operation>::new();
    for next in operations {
        let list = next
            .path
            .parts
            .split_last()
            .filter(|(last, _)| *last == "-")
            .map(|(_, list)| list);
        let last = list.and_then(|list| ordered.iter().rposition(|other| other.concerns(list)));
        let position = last.filter(|&at| add_to_one_parent(&ordered[at], &next));
        ordered.insert(position.map_or(ordered.len(), |at| at + 1), next);
    }
    ordered
}

impl Operation {
    /// Whether it reads or changes a list, or may change which list a path leads to.
    fn concerns(&self, list: &[String]) -> bool {
        let from = match &self.action {
            Action::Move(from) | Action::Copy(from) => Some(from),
            _ => None,
        };
        from.into_iter().chain([&self.path]).any(|pointer| {
            let shared = pointer
                .parts
                .iter()
                .zip(list)
                .take_while(|(a, b)| a == b)
                .count();
            let is_key = |part: &String| part.starts_with(char::is_alphabetic);
            !pointer.parts.get(shared).is_some_and(is_key) && pointer.parts.len() <= shared + 1
                || shared == list.len()
        })
    }
}

/// The text that the operations put in a field.
pub(crate) fn value_given<'a>(operations: &'a [Operation], field: &[&str]) -> Option<&'a str> {
    operations
        .iter()
        .rev()
        .find_map(|operation| match &operation.action {
            Action::Add(value) | Action::Replace(value) if operation.path.parts == field => {
                value.view().text()
            }
            _ => None,
        })
}

pub(crate) fn apply(
    operations: &[Operation],
    root: &mut Node,
    writer: &mut Writer<'_>,
    is_repeatable: bool,
) -> Result<()> {
    let before = root.clone();
    let mut run = Run {
        root,
        writer,
        is_repeatable,
        failed_test: None,
    };
    let mut outcome = Ok(());
    for group in operations.chunk_by(add_to_one_parent) {
        outcome = outcome.and_then(|()| run.group(group));
    }
    // A test of the old value fails once the patch has done its work.
    let has_edits = operations
        .iter()
        .any(|each| !matches!(each.action, Action::Test(_)));
    let is_done = is_repeatable && has_edits && outcome.is_ok() && run.root.view() == before.view();
    run.failed_test.filter(|_| !is_done).map_or(outcome, Err)
}

fn add_to_one_parent(one: &Operation, next: &Operation) -> bool {
    let parent = |operation: &'_ Operation| {
        operation
            .path
            .parts
            .split_last()
            .map(|(_, parent)| parent.to_vec())
    };
    matches!(
        (&one.action, &next.action),
        (Action::Add(_), Action::Add(_))
    ) && parent(one) == parent(next)
}

struct Run<'a, 'w> {
    root: &'a mut Node,
    writer: &'a mut Writer<'w>,
    is_repeatable: bool,
    failed_test: Option<Error>,
}

impl Run<'_, '_> {
    /// One operation, or several that add to one map or list.
    fn group(&mut self, operations: &[Operation]) -> Result<()> {
        let Operation { path, action } = &operations[0];
        match action {
            Action::Add(_) => {
                let additions = operations.iter().filter_map(|each| match &each.action {
                    Action::Add(value) => Some((&each.path, value.view())),
                    _ => None,
                });
                self.add(&additions.collect::<Vec<_>>())
            }
            Action::Replace(value) => self.replace(path, value.view()),
            Action::Remove => self.take(path).map(drop),
            Action::Copy(from) => {
                let value = self.existing(from)?.1;
                self.add(&[(path, value.view())])
            }
            Action::Move(from) => match self.take(from)? {
                Some(value) => self.add(&[(path, value.view())]),
                None if self.existing(path).is_ok() || path.ends_in_an_index() => Ok(()),
                None => self.existing(from).map(drop),
            },
            Action::Test(wanted) => {
                let found = self
                    .existing(path)
                    .ok()
                    .map(|(_, value)| value)
                    .unwrap_or_default();
                if found.view() != wanted.view() {
                    let error = self
                        .writer
                        .error(&Path::new(), format!("the test of `{path}` failed"));
                    self.failed_test.get_or_insert(error);
                }
                Ok(())
            }
        }
    }

    fn resolve(&mut self, pointer: &Pointer) -> Result<Place> {
        // Under kpt and kustomize every resource has annotations, so patches rely on that.
        if matches!(&pointer.parts[..], [metadata, map, _] if metadata == "metadata" && map == "annotations")
        {
            return Ok(Place::Key(
                ["metadata", "annotations"].into(),
                pointer.parts[2].clone(),
            ));
        }
        pointer
            .resolve(self.root.view())
            .map_err(|lost| self.explain(pointer, &lost))
    }

    fn explain(&self, pointer: &Pointer, Lost { reached, part }: &Lost) -> Error {
        let part = &pointer.parts[*part];
        let mut map = reached.clone();
        map.pop();
        let keys = self
            .root
            .at(map)
            .into_iter()
            .flat_map(NodeRef::fields)
            .map(|(key, _)| key);
        let hint = nearest_name(part, keys)
            .filter(|near| near != part)
            .map(|near| format!("; did you mean `{near}`?"));
        self.writer.error(
            reached,
            format!(
                "`{pointer}` finds nothing to enter at `{part}`{}",
                hint.unwrap_or_default()
            ),
        )
    }

    fn existing(&mut self, pointer: &Pointer) -> Result<(Place, Node)> {
        let place = self.resolve(pointer)?;
        match place.value(self.root.view()) {
            Some(value) => Ok((place, value.to_node())),
            None => Err(self
                .writer
                .error(&place.path(), format!("there is nothing at `{pointer}`"))),
        }
    }

    fn set(&mut self, path: &Path, value: NodeRef<'_>) -> Result<()> {
        self.writer.write(self.root.make_at(path)?, path, value)
    }

    fn add(&mut self, additions: &[(&Pointer, NodeRef<'_>)]) -> Result<()> {
        // The list that gains elements, as it was, and the positions that they have now.
        let (mut earlier, mut added): (Option<(Path, Node)>, Vec<usize>) = (None, Vec::new());
        for &(pointer, value) in additions {
            let (list, mut index) = match self.resolve(pointer)? {
                Place::Element(list, index) => (list, index),
                Place::End(list) => (list, usize::MAX),
                other => {
                    self.set(&other.path(), value)?;
                    continue;
                }
            };
            // For an addition, -1 is the place after the last element.
            index = index.saturating_add(
                pointer
                    .parts
                    .last()
                    .is_some_and(|part| part.starts_with('-'))
                    .into(),
            );
            let (old, rule) = (
                self.root
                    .at(&list)
                    .map(NodeRef::to_node)
                    .unwrap_or_default(),
                self.writer.rule_of(&list),
            );
            let has_keys = rule != ListRule::Whole && rule.missing_key(value).is_none();
            let namesake = old
                .view()
                .items()
                .position(|element| has_keys && rule.is_same(element, value));
            if let Some(namesake) = namesake.filter(|_| self.is_repeatable) {
                self.set(&list.with(namesake), value)?;
                continue;
            }
            let index = index.min(old.view().len());
            let new = self.writer.typed(&list.clone().with(index), value)?;
            self.root
                .make_at(&list)?
                .make_sequence()?
                .entries_mut()
                .insert(index, Entry::new(new));
            added
                .iter_mut()
                .filter(|position| **position >= index)
                .for_each(|position| *position += 1);
            added.push(index);
            earlier.get_or_insert((list, old));
        }
        if let Some((list, old)) = earlier.filter(|_| self.is_repeatable) {
            added.sort_unstable();
            let now = self.root.make_at(&list)?;
            if holds_already(old.view(), now.view(), &added) {
                *now = old;
            }
        }
        Ok(())
    }

    fn replace(&mut self, pointer: &Pointer, value: NodeRef<'_>) -> Result<()> {
        match self.resolve(pointer) {
            Ok(Place::End(_)) => self.existing(pointer).map(drop),
            Ok(place) => self.set(&place.path(), value),
            Err(_) if self.is_repeatable && self.has_replaced_what_selects(pointer, value) => {
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    /// Whether the pointer's selector finds nothing because the new value has taken its place.
    fn has_replaced_what_selects(&self, pointer: &Pointer, value: NodeRef<'_>) -> bool {
        let Err(Lost { reached, part }) = pointer.resolve(self.root.view()) else {
            return false;
        };
        let (Some(list), Some((key, _))) =
            (self.root.at(reached), selector_in(&pointer.parts[part]))
        else {
            return false;
        };
        match &pointer.parts[part + 1..] {
            [] => list.items().any(|element| element == value),
            [field] => {
                field == key
                    && value
                        .text()
                        .is_some_and(|new| selected(list, key, new).is_some())
            }
            _ => false,
        }
    }

    /// Removes a value and returns it, or `None` if an earlier run may have removed it.
    fn take(&mut self, pointer: &Pointer) -> Result<Option<Node>> {
        let (place, value) = match self.existing(pointer) {
            Ok(found) => found,
            Err(error) if !self.is_repeatable => return Err(error),
            Err(_) => {
                self.writer
                    .results
                    .info(format!("there is nothing at `{pointer}` to remove"))
                    .about(self.writer.item);
                return Ok(None);
            }
        };
        if let Place::Element(list, _) = &place
            && self.is_repeatable
            && pointer.ends_in_an_index()
        {
            let message = format!(
                "`{pointer}` would take another element at the next render; end it with {} in place of the index",
                selector_for(value.view(), self.writer.item.is_secret())
            );
            return Err(self.writer.error(list, message));
        }
        self.root.remove_at(place.path());
        Ok(Some(value))
    }
}

/// Whether the old list has the elements that were `added`, in their order, and side by side if they are so now.
fn holds_already(old: NodeRef<'_>, now: NodeRef<'_>, added: &[usize]) -> bool {
    let (old, now): (Vec<_>, Vec<_>) = (old.items().collect(), now.items().collect());
    let run: Vec<_> = added.iter().map(|&position| now[position]).collect();
    if added.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
        return old.windows(run.len()).any(|window| window == run);
    }
    let mut rest = old.iter();
    run.iter().all(|element| rest.any(|other| other == element))
}

fn selector_for(element: NodeRef<'_>, is_secret: bool) -> String {
    let first_scalar = || element.fields().find(|(_, value)| value.text().is_some());
    let (key, value) = element
        .get("name")
        .map(|name| ("name", name))
        .or_else(first_scalar)
        .unwrap_or(("", element));
    format!(
        "`[{key}={}]`",
        krm_sdk::secrets::shown(value.text().unwrap_or("VALUE"), is_secret)
    )
}
