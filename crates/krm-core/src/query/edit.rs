//! Editing every field that a path reaches.

use krm_yaml::limits::MAX_DEPTH;
use krm_yaml::{Kind, Mapping, Node, NodeRef, Path, Sequence, Step};

use super::embedded::Embedded;
use super::path::{FieldPath, Filter, Part, PathError};
use crate::{KubeObject, annotations};

/// The choices of [`FieldPath::edit`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Editing {
    creates: bool,
    is_legacy: bool,
}

impl Editing {
    /// Nothing is created. A filter takes every equal element or, failing that, those in which its value is found as a
    /// regular expression.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether missing keys, the index just past the end, and the element of a filter with a plain value are created.
    pub fn creating(self, creates: bool) -> Self {
        Self { creates, ..self }
    }

    /// Whether to do as kustomize did in 2021: a filter takes only the first equal element, and no index is created.
    pub fn legacy(self, is_legacy: bool) -> Self {
        Self { is_legacy, ..self }
    }
}

/// Where a field is, in its resource or in the document inside a string.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    steps: &'a [Step],
    has_string_data: bool,
    is_embedded: bool,
}

impl Place<'_> {
    /// The keys and indexes that lead to the field.
    pub fn steps(&self) -> &[Step] {
        self.steps
    }

    /// Whether it is in a document inside a string. Its steps then start at that document.
    pub fn is_embedded(&self) -> bool {
        self.is_embedded
    }

    /// Whether Kubernetes takes only a string there, as in labels, arguments and the data of a ConfigMap.
    pub fn takes_only_strings(&self) -> bool {
        const MAPS_AND_LISTS: [&str; 6] = [
            "labels",
            "annotations",
            "matchLabels",
            "nodeSelector",
            "args",
            "command",
        ];
        let keys = self.steps.iter().map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Index(_) => None,
        });
        match keys.collect::<Vec<_>>()[..] {
            [.., Some(parent), _] if MAPS_AND_LISTS.contains(&parent) => true,
            [.., Some("env"), None, Some("value")]
            | [Some("metadata"), Some("name" | "namespace")] => true,
            [Some("data" | "stringData"), _] => self.has_string_data,
            _ => false,
        }
    }
}

/// A boolean or a number if the text is the usual spelling of one, and otherwise a string: `1.10` and `007` stay text.
pub fn typed_by_text(text: &str) -> Node {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_whole = |part: &str| is_digits(part) && (part == "0" || !part.starts_with('0'));
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let is_number = match unsigned.split_once('.') {
        Some((whole, fraction)) => {
            is_whole(whole) && is_digits(fraction) && !fraction.ends_with('0')
        }
        None => is_whole(unsigned) && text != "-0",
    };
    if is_number || matches!(text, "true" | "false") {
        Node::plain(text)
    } else {
        text.into()
    }
}

impl FieldPath {
    /// Calls `edit` on every field that it reaches. A field that it has just created is null.
    ///
    /// If parts remain at a string, they go on in the YAML or JSON that it holds. It is an error to reach no field, and
    /// after any error nothing has changed.
    pub fn edit(
        &self,
        root: &mut Node,
        editing: Editing,
        mut edit: impl FnMut(&mut Node, Place<'_>) -> Result<(), String>,
    ) -> Result<(), PathError> {
        let mut editor = Editor {
            editing,
            edit: &mut edit,
            trail: Path::new(),
            document: (0, has_string_data(root.view())),
            edited: 0,
            first_miss: None,
            undo: Vec::new(),
        };
        if self.parts.len() > MAX_DEPTH {
            return Err(editor.fault(format!("a field path may have {MAX_DEPTH} parts at most")));
        }
        // A draft of the tree would copy every collection on the way, at each of many edits.
        let mut outcome = editor.visit(root, &self.parts);
        if outcome.is_ok() && editor.edited == 0 {
            outcome = editor.first_miss.map_or(Ok(()), Err);
        }
        if outcome.is_err() {
            for (path, old) in editor.undo.into_iter().rev() {
                match (old, root.at_mut(&path)) {
                    (Some(old), Some(field)) => *field = old,
                    _ => _ = root.remove_at(&path),
                }
            }
        }
        outcome
    }

    /// As [`edit`](Self::edit), on an object as a host would send it: a path can name the annotation of its file.
    pub fn edit_object(
        &self,
        object: &mut KubeObject,
        editing: Editing,
        edit: impl FnMut(&mut Node, Place<'_>) -> Result<(), String>,
    ) -> Result<(), PathError> {
        if matches!(&self.parts[..], [_, _, Part::Key(key)] if annotations::is_host(key))
            && let Ok(sent) = object.with_host_annotations()
        {
            *object = sent;
        }
        self.edit(object.root_mut(), editing, edit)
    }
}

fn has_string_data(root: NodeRef<'_>) -> bool {
    matches!(
        root.get("kind").and_then(NodeRef::text),
        Some("ConfigMap" | "Secret")
    )
}

type Edit<'a> = dyn FnMut(&mut Node, Place<'_>) -> Result<(), String> + 'a;

struct Editor<'a> {
    editing: Editing,
    edit: &'a mut Edit<'a>,
    trail: Path,
    /// Where in the trail the innermost document starts, and whether its `data` holds strings.
    document: (usize, bool),
    edited: usize,
    first_miss: Option<PathError>,
    /// Each field that was changed, with its old value, or with `None` if it was created.
    undo: Vec<(Path, Option<Node>)>,
}

impl Editor<'_> {
    fn remember(&mut self, old: &Node) {
        self.undo.push((self.trail.clone(), Some(old.clone())));
    }

    fn remember_creating(&mut self, step: impl Into<Step>) {
        self.undo.push((self.trail.clone().with(step), None));
    }

    fn visit(&mut self, node: &mut Node, parts: &[Part]) -> Result<(), PathError> {
        let Some((part, rest)) = parts.split_first() else {
            self.remember(node);
            let place = Place {
                steps: &self.trail.steps()[self.document.0..],
                has_string_data: self.document.1,
                is_embedded: self.document.0 > 0,
            };
            self.edited += 1;
            return (self.edit)(node, place).map_err(|reason| self.fault(reason));
        };
        match (node.view().kind(), part) {
            (Kind::String, _) => return self.visit_embedded(node, parts),
            (Kind::Null, _) if !self.editing.creates => return self.miss(part, node.view()),
            (Kind::Null, _) => {
                self.remember(node);
                *node = match part {
                    Part::Key(_) => Mapping::new().into(),
                    _ => Sequence::new().into(),
                };
            }
            _ => {}
        }
        let steps = match part.key_in(node.view()) {
            Some(key) if node.get(key).is_some() => vec![Step::from(key)],
            Some(key) if self.editing.creates => {
                self.remember_creating(key);
                vec![Step::from(key)]
            }
            Some(_) => Vec::new(),
            None if part.enters(node.view()) => {
                let indexes = self.elements(node, part)?;
                indexes.into_iter().map(Step::Index).collect()
            }
            None => return Err(self.fault(part.misfit(node.view()))),
        };
        if steps.is_empty() {
            return self.miss(part, node.view());
        }
        for step in steps {
            let child = match &step {
                Step::Key(key) => node.as_mapping_mut().map(|map| map.get_or_insert(key)),
                Step::Index(index) => node.as_sequence_mut().and_then(|list| list.get_mut(*index)),
            };
            self.trail.push(step);
            child.map_or(Ok(()), |child| self.visit(child, rest))?;
            self.trail.pop();
        }
        Ok(())
    }

    /// The indexes that a part stands for, after adding the element that it may create.
    fn elements(&mut self, list: &mut Node, part: &Part) -> Result<Vec<usize>, PathError> {
        let found = part.elements(list.view());
        let Editing { creates, is_legacy } = self.editing;
        let new = match part {
            Part::Filter(_) if is_legacy && found.len() > 1 => return Ok(vec![found[0]]),
            _ if !found.is_empty() => return Ok(found),
            Part::Index { index, .. } if creates && !is_legacy && *index == list.view().len() => {
                Node::null()
            }
            Part::Filter(filter) if creates && (filter.is_plain() || is_legacy) => {
                new_element(filter)
            }
            Part::Filter(filter) if !is_legacy => {
                return filter
                    .search(list.view())
                    .map_err(|error| self.fault(error.to_string()));
            }
            _ => return Ok(found),
        };
        let index = list.view().len();
        self.remember_creating(index);
        if let Some(list) = list.as_sequence_mut() {
            list.push(new);
        }
        Ok(vec![index])
    }

    fn visit_embedded(&mut self, string: &mut Node, parts: &[Part]) -> Result<(), PathError> {
        let old = string.clone();
        let mut embedded = Embedded::parse(old.view().text().unwrap_or_default())
            .map_err(|reason| self.fault(reason))?;
        let (outer, edited) = (self.document, self.edited);
        let root = embedded.root_mut();
        self.document = (self.trail.steps().len(), has_string_data(root.view()));
        let remembered = self.undo.len();
        let outcome = self.visit(root, parts);
        // The document is a copy, so only the string needs to be restored.
        self.undo.truncate(remembered);
        outcome?;
        self.document = outer;
        if self.edited > edited {
            self.remember(&old);
            let text = embedded.to_text();
            string.set(text.map_err(|error| self.fault(error.to_string()))?);
        }
        Ok(())
    }

    /// Other branches go on, unless this one had to be there.
    fn miss(&mut self, part: &Part, node: NodeRef<'_>) -> Result<(), PathError> {
        let is_fatal =
            self.editing.creates || matches!(part, Part::Index { .. }) && node.is_sequence();
        if is_fatal || self.first_miss.is_none() {
            self.first_miss = Some(PathError {
                is_missing: true,
                ..self.fault(part.absence(node))
            });
        }
        self.first_miss.take_if(|_| is_fatal).map_or(Ok(()), Err)
    }

    fn fault(&self, reason: String) -> PathError {
        PathError {
            reached: self.trail.clone(),
            reason,
            is_missing: false,
        }
    }
}

fn new_element(filter: &Filter) -> Node {
    match filter.field.as_str() {
        "" => Node::null(),
        field => Mapping::from_iter([(field, typed_by_text(&filter.value))]).into(),
    }
}
