//! What both kinds of patch need to know of the resource that they write to.

use krm_fields::types::{FieldType, FieldTypes, ListRule};
use krm_sdk::yaml::{Kind, Mapping, Node, NodeRef, Path, Sequence, Step};
use krm_sdk::{Code, Error, KubeObject, Result, Results, Scope};

use crate::config::MergeKeys;

pub(crate) struct Writer<'a> {
    /// The resource before the patch, for messages.
    pub(crate) item: &'a KubeObject,
    pub(crate) results: &'a mut Results,
    resource_type: FieldType,
    merge_keys: &'a [MergeKeys],
}

impl<'a> Writer<'a> {
    pub(crate) fn new(
        item: &'a KubeObject,
        types: &FieldTypes,
        merge_keys: &'a [MergeKeys],
        results: &'a mut Results,
    ) -> Self {
        Self {
            item,
            results,
            resource_type: types.of_resource(item),
            merge_keys,
        }
    }

    pub(crate) fn is_custom(&self) -> bool {
        Scope::of(self.item.group(), self.item.kind()).is_none()
    }

    pub(crate) fn error(&self, path: &Path, message: impl Into<String>) -> Error {
        Error::new(message).at(self.item, path)
    }

    pub(crate) fn rule_of(&self, list: &Path) -> ListRule {
        let keys = list.steps().iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Index(_) => None,
        });
        let fits = |rule: &&MergeKeys| {
            rule.group
                .as_deref()
                .is_none_or(|group| group == self.item.group())
                && rule
                    .kind
                    .as_deref()
                    .is_none_or(|kind| kind == self.item.kind())
                && rule
                    .path
                    .split('/')
                    .map(|key| key.trim_end_matches("[]"))
                    .eq(keys.clone())
        };
        match self.merge_keys.iter().find(fits) {
            Some(rule) => ListRule::by_keys(rule.keys.iter().map(String::as_str)),
            // As in kustomize.
            None if self.is_custom() && keys.clone().next() == Some("metadata") => ListRule::Whole,
            None => self.resource_type.list_rule(list.steps()),
        }
    }

    /// Makes a field equal to a value of a patch. What is equal already keeps its text and comments.
    pub(crate) fn write(
        &mut self,
        field: &mut Node,
        path: &Path,
        value: NodeRef<'_>,
    ) -> Result<()> {
        let new = self.typed(path, value)?;
        if new.view().text().is_none() {
            field.update(new.view());
        } else if let Some(text) = new
            .view()
            .as_str()
            .filter(|_| self.resource_type.at(path.steps()).is_string())
        {
            field.set_string(text);
        } else if field.view() != new.view() {
            field.set(new);
        }
        Ok(())
    }

    /// A value of a patch as the field at `path` takes it, without the patch's comments and layout.
    pub(crate) fn typed(&mut self, path: &Path, value: NodeRef<'_>) -> Result<Node> {
        let field_type = self.resource_type.at(path.steps());
        self.copy(&mut path.clone(), &field_type, value)
    }

    fn copy(
        &mut self,
        path: &mut Path,
        field_type: &FieldType,
        value: NodeRef<'_>,
    ) -> Result<Node> {
        if value.is_null() {
            return Ok(Node::null());
        } else if let Some(text) = value.text() {
            if let Some(reason) = field_type.refusal_of(text) {
                self.results
                    .fault(Code::BadValue, reason)
                    .at(self.item, &*path);
            }
            return Ok(match Kind::of_plain(text) {
                _ if field_type.is_string() => text.into(),
                Kind::Int if field_type.is_integer() => Node::plain(text),
                _ => value.to_node(),
            });
        } else if field_type.is_string() {
            return Err(self.error(
                path,
                format!(
                    "this field takes a string, but the patch has {}",
                    value.kind()
                ),
            ));
        }
        let mut child = |step: Step, value| {
            let child_type = field_type.at(std::slice::from_ref(&step));
            path.push(step);
            let copy = self.copy(path, &child_type, value);
            path.pop();
            copy
        };
        if value.is_sequence() {
            let elements = value
                .items()
                .enumerate()
                .map(|(index, element)| child(index.into(), element));
            return Ok(elements.collect::<Result<Sequence>>()?.into());
        }
        let fields = value
            .fields()
            .map(|(key, field)| Ok((key, child(key.into(), field)?)));
        Ok(fields.collect::<Result<Mapping>>()?.into())
    }
}
