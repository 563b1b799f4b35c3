//! Which fields hold strings, by the schemas of Kubernetes and of the list's own
//! CustomResourceDefinitions.
//!
//! YAML types a value without quotes by its text, so a commit id of digits would become a number,
//! which a cluster refuses. A function that writes a user's text asks here first.
//!
//! ```
//! use krm_fields::types::FieldTypes;
//! use krm_sdk::KubeObject;
//! use krm_sdk::yaml::Path;
//!
//! let service = KubeObject::new("v1", "Service", "web");
//! let fields = FieldTypes::of(&[]).of_resource(&service);
//! assert!(fields.at(Path::from("spec.selector.rev").steps()).is_string());
//! assert!(!fields.at(Path::from("spec.ports[0].port").steps()).is_string());
//! ```

mod lists;
mod table;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use krm_core::KubeObject;
use krm_core::yaml::{Kind, Node, NodeRef, Path, Step, is_ambiguous};

pub use self::lists::{ListRule, MergeKey};

/// The types of all the kinds that are known in one list of items.
#[derive(Clone, Debug, Default)]
pub struct FieldTypes {
    /// The schemas of custom resources, by `apiVersion` and kind.
    custom: HashMap<(String, String), Node>,
}

impl FieldTypes {
    /// Knows the built-in kinds, and those that the items define. Of two definitions of one version
    /// of a kind, the first counts.
    pub fn of(items: &[KubeObject]) -> Self {
        let mut types = Self::default();
        for item in items {
            if item.is("apiextensions.k8s.io", "CustomResourceDefinition") {
                types.add_definition(item);
            }
        }
        types
    }

    fn add_definition(&mut self, definition: &KubeObject) {
        let text = |path| definition.at(path).and_then(NodeRef::text);
        let (Some(group), Some(kind)) = (text("spec.group"), text("spec.names.kind")) else {
            return;
        };
        for version in definition
            .at("spec.versions")
            .into_iter()
            .flat_map(NodeRef::items)
        {
            if let Some(name) = version.get("name").and_then(NodeRef::text)
                && let Some(schema) = version.at("schema.openAPIV3Schema")
            {
                let key = (format!("{group}/{name}"), kind.to_owned());
                self.custom.entry(key).or_insert_with(|| schema.to_node());
            }
        }
    }

    /// The type of a whole resource. Of a kind that has no schema, only the `metadata` is known.
    pub fn of_resource(&self, resource: &KubeObject) -> FieldType {
        self.of_root(resource.root())
    }

    fn of_root(&self, root: NodeRef<'_>) -> FieldType {
        let text = |key| root.get(key).and_then(NodeRef::text).unwrap_or_default();
        let (api_version, kind) = (text("apiVersion"), text("kind"));
        FieldType(if (api_version, kind) == ("v1", "List") {
            let items = root.get("items").into_iter().flat_map(NodeRef::items);
            Shape::List(items.map(|item| self.of_root(item)).collect())
        } else if let Some(name) = table::kind(api_version, kind) {
            Shape::BuiltIn(name)
        } else {
            let schema = self.custom.get(&(api_version.to_owned(), kind.to_owned()));
            Shape::CustomResource(schema.cloned().unwrap_or_default())
        })
    }
}

fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// What the schemas say of a resource, or of one field in it. The default says nothing.
#[derive(Clone, Debug, Default)]
pub struct FieldType(Shape);

#[derive(Clone, Debug, Default)]
enum Shape {
    #[default]
    Unknown,
    /// A type of the [table].
    BuiltIn(&'static str),
    /// A schema from a CustomResourceDefinition.
    Custom(Node),
    /// The same, or null, for a value that has a resource's `metadata` whatever its schema says.
    CustomResource(Node),
    /// A `v1` List, with the types of its items.
    List(Arc<[FieldType]>),
    /// The `items` of such a List.
    Items(Arc<[FieldType]>),
}

impl FieldType {
    /// The type of a field inside it.
    #[must_use]
    pub fn at(&self, steps: &[Step]) -> Self {
        steps.iter().fold(self.clone(), |parent, step| {
            parent.child(step).unwrap_or_default()
        })
    }

    fn child(&self, step: &Step) -> Option<Self> {
        let is_key = |wanted| matches!(step, Step::Key(key) if key == wanted);
        let shape = match (&self.0, step) {
            // The fields of a merged map belong to the map that merges it.
            _ if is_key("<<") && !self.is_string() => self.0.clone(),
            (Shape::BuiltIn(parent), _) => Shape::BuiltIn(table::child(parent, step)?),
            (Shape::CustomResource(_), _) if is_key("metadata") => Shape::BuiltIn(table::METADATA),
            (Shape::Custom(schema) | Shape::CustomResource(schema), _) => {
                custom_child(schema.view(), step)?
            }
            (Shape::List(items), _) if is_key("items") => Shape::Items(items.clone()),
            (Shape::Items(items), Step::Index(index)) => items.get(*index)?.0.clone(),
            _ => return None,
        };
        Some(Self(shape))
    }

    /// Whether a cluster takes only a string here. A field that takes a number too, such as a
    /// `targetPort` or a quantity, is not one.
    pub fn is_string(&self) -> bool {
        match &self.0 {
            Shape::BuiltIn(name) => *name == table::STRING,
            Shape::Custom(schema) => {
                schema.get("type").and_then(NodeRef::text) == Some("string")
                    && !has_flag(schema.view(), "x-kubernetes-int-or-string")
            }
            _ => false,
        }
    }

    /// Whether a cluster wants a number here when the value is one, as in `replicas` or a
    /// `targetPort`.
    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Shape::BuiltIn(name) => matches!(*name, table::INTEGER | table::INTEGER_OR_STRING),
            Shape::Custom(schema) => schema.get("type").and_then(NodeRef::text) == Some("integer"),
            _ => false,
        }
    }

    /// Why a cluster would refuse this text here, with or without quotes.
    pub fn refusal_of(&self, text: &str) -> Option<&'static str> {
        let wanted = match &self.0 {
            Shape::BuiltIn(table::INTEGER) => "integer",
            Shape::BuiltIn(table::BOOLEAN) => "boolean",
            Shape::Custom(schema) if !has_flag(schema.view(), "x-kubernetes-int-or-string") => {
                schema.get("type")?.text()?
            }
            _ => return None,
        };
        let is_whole = || {
            text.parse::<f64>()
                .is_ok_and(|number| number.fract() == 0.0)
        };
        match (wanted, Kind::of_plain(text)) {
            // A deployer such as Flux or `kpt live` fills in such a token.
            _ if text.contains("${") => None,
            (_, Kind::Null) if !text.is_empty() => None,
            ("integer" | "number", Kind::Int)
            | ("number", Kind::Float)
            | ("boolean", Kind::Bool) => None,
            ("integer", Kind::Float) if is_whole() => None,
            // kubectl reads `yes` as a boolean, and `1_000` as a number.
            ("boolean", Kind::String)
                if is_ambiguous(text) && text.chars().all(char::is_alphabetic) =>
            {
                None
            }
            ("integer" | "number", _) if text.replace('_', "").parse::<i64>().is_ok() => None,
            ("integer", _) => Some("this field takes only an integer, and the new value is none"),
            ("number", _) => Some("this field takes only a number, and the new value is none"),
            ("boolean", _) => {
                Some("this field takes only `true` or `false`, and the new value is neither")
            }
            _ => None,
        }
    }

    /// The first key on a way that Kubernetes does not define, with the keys that it has there.
    pub fn unknown_key<'a>(&self, steps: &'a [Step]) -> Option<(&'a str, Vec<&'static str>)> {
        let mut field = self.clone();
        for step in steps {
            if let (Shape::BuiltIn(object), Step::Key(key)) = (&field.0, step)
                && let Some(known) =
                    table::fields(object).filter(|known| !known.contains_key(key.as_str()))
            {
                let mut keys: Vec<_> = known.keys().copied().collect();
                keys.sort_unstable();
                return Some((key, keys));
            }
            field = field.child(step)?;
        }
        None
    }

    /// Whether a schema describes the field, so that there is no need to guess from its name.
    pub fn is_known(&self) -> bool {
        !matches!(self.0, Shape::Unknown)
    }

    /// The type of a field that is about to be created. It is an error if a field on the way must
    /// be a string, as happens when a label's key has dots that are taken for steps.
    pub fn at_new(&self, steps: &[Step]) -> Result<Self, NotAString> {
        let mut field = self.clone();
        for (depth, step) in steps.iter().enumerate() {
            if field.is_string() {
                let found = match step {
                    Step::Key(_) => Kind::Mapping,
                    Step::Index(_) => Kind::Sequence,
                };
                let path = steps[..depth].into();
                return Err(NotAString { path, found });
            }
            field = field.child(step).unwrap_or_default();
        }
        Ok(field)
    }

    /// Prepares a value for this field: each scalar in it that must be a string becomes one, with
    /// the same text. It is an error if a list or a map stands where a string must.
    pub fn quote_strings(&self, value: &mut Node) -> Result<(), NotAString> {
        let mut sites = Vec::new();
        self.find_unquoted(value.view(), &mut Path::new(), &mut sites)?;
        for (path, text) in sites {
            if let Some(scalar) = value.at_mut(path) {
                scalar.set_string(&text);
            }
        }
        Ok(())
    }

    fn find_unquoted(
        &self,
        value: NodeRef<'_>,
        path: &mut Path,
        sites: &mut Vec<(Path, String)>,
    ) -> Result<(), NotAString> {
        if self.is_string() {
            let Some(text) = value.text() else {
                let (path, found) = (path.clone(), value.kind());
                return Err(NotAString { path, found });
            };
            // In a map, null says that the field is absent.
            let is_absent = value.is_null() && matches!(path.steps().last(), Some(Step::Key(_)));
            if !is_absent && is_ambiguous(text) {
                sites.push((path.clone(), text.to_owned()));
            }
            return Ok(());
        }
        let elements = value
            .items()
            .enumerate()
            .map(|(index, item)| (Step::Index(index), item));
        let fields = value
            .pairs()
            .filter_map(|(key, field)| Some((key.text()?.into(), field)));
        for (step, child) in elements.chain(fields) {
            if let Some(child_type) = self.child(&step) {
                path.push(step);
                child_type.find_unquoted(child, path, sites)?;
                path.pop();
            }
        }
        Ok(())
    }
}

fn custom_child(schema: NodeRef<'_>, step: &Step) -> Option<Shape> {
    let child = match step {
        Step::Index(_) => schema.get("items")?,
        Step::Key(key) => (schema.get("properties").and_then(|fields| fields.get(key)))
            .or_else(|| schema.get("additionalProperties"))?,
    };
    if has_flag(child, "x-kubernetes-embedded-resource") {
        Some(Shape::CustomResource(child.to_node()))
    } else {
        child.get("type").map(|_| Shape::Custom(child.to_node()))
    }
}

fn has_flag(schema: NodeRef<'_>, flag: &str) -> bool {
    schema.get(flag).and_then(NodeRef::as_yaml_1_1_bool) == Some(true)
}

/// A list or a map was about to be written where Kubernetes takes only a string.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NotAString {
    /// The way to that field, from the one that was asked about.
    pub path: Path,
    /// What would have been written there.
    pub found: Kind,
}

impl fmt::Display for NotAString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() {
            f.write_str("this field")?;
        } else {
            write!(f, "`{}`", self.path)?;
        }
        write!(f, " must be a string, but would become {}", self.found)
    }
}

impl std::error::Error for NotAString {}
