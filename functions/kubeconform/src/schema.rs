//! A built-in or custom resource's schema, in the form that is quick to check against.

use std::collections::{HashMap, HashSet};

use krm_sdk::yaml::NodeRef;
use serde_json::Value;

use crate::builtin::{self, Definition};
use crate::number::Number;
use crate::types::Types;
use crate::{fault, json, kubectl};

/// The default allows everything.
#[derive(Default)]
pub(crate) struct Schema {
    pub(crate) reference: Option<&'static Definition>,
    /// None means any.
    pub(crate) types: Types,
    pub(crate) unknown_type: Option<String>,
    /// It comes from a CustomResourceDefinition.
    pub(crate) is_custom: bool,
    pub(crate) is_nullable: bool,
    pub(crate) has_default: bool,
    pub(crate) allowed: Option<Allowed>,

    pub(crate) minimum: Option<Bound>,
    pub(crate) maximum: Option<Bound>,
    pub(crate) multiple_of: Option<Number>,

    pub(crate) length: Count,
    pub(crate) pattern: Option<String>,

    pub(crate) items: Option<Box<Schema>>,
    /// `items` as a list: a schema for each position.
    pub(crate) leading_items: Vec<Schema>,
    pub(crate) item_count: Count,

    pub(crate) properties: Option<HashMap<String, Box<Schema>>>,
    /// Without the fields that have a default.
    pub(crate) required: Vec<String>,
    pub(crate) additional: Additional,
    pub(crate) property_count: Count,
    pub(crate) keeps_unknown_fields: bool,
    /// It has `apiVersion`, `kind` and `metadata`, whether it lists them or not.
    pub(crate) is_resource: bool,

    pub(crate) all_of: Vec<Schema>,
    pub(crate) any_of: Vec<Schema>,
    pub(crate) one_of: Vec<Schema>,
    pub(crate) not: Option<Box<Schema>>,
}

pub(crate) struct Allowed {
    pub(crate) values: HashSet<Value>,
    /// The fault of any other value.
    pub(crate) message: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Bound {
    pub(crate) limit: Number,
    pub(crate) is_exclusive: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Count {
    pub(crate) min: Option<Number>,
    pub(crate) max: Option<Number>,
}

#[derive(Default)]
pub(crate) enum Additional {
    /// Strict mode decides.
    #[default]
    Unstated,
    Refused,
    Matching(Box<Schema>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    BuiltIn,
    /// Kubernetes allows no `$ref` there, so these schemas cannot be recursive.
    Custom,
}

impl Schema {
    pub(crate) fn of_definition(source: NodeRef<'_>) -> Box<Self> {
        compile(source, Origin::BuiltIn)
    }

    pub(crate) fn of_custom_resource(source: NodeRef<'_>) -> Box<Self> {
        let mut schema = compile(source, Origin::Custom);
        schema.is_resource = true;
        schema
    }

    pub(crate) fn resolved(&self) -> &Self {
        self.reference
            .map_or(self, |definition| definition.schema())
    }

    pub(crate) fn property(&self, name: &str) -> Option<&Self> {
        self.properties.as_ref()?.get(name).map(|schema| &**schema)
    }

    /// The keywords that hold no schema. They are apart so that the recursion takes little stack.
    fn read_rules(&mut self, source: NodeRef<'_>) {
        let flag = |key| source.get(key).and_then(NodeRef::as_yaml_1_1_bool) == Some(true);
        let number = |key| source.get(key).and_then(Number::of);
        let bound = |key, exclusive| {
            number(key).map(|limit| Bound {
                limit,
                is_exclusive: flag(exclusive),
            })
        };
        let count = |min, max| Count {
            min: number(min),
            max: number(max),
        };
        let list = |key| source.get(key).into_iter().flat_map(NodeRef::items);

        for name in source
            .get("type")
            .into_iter()
            .chain(list("type"))
            .filter_map(NodeRef::as_str)
        {
            match Types::named(name) {
                Some(named) => self.types = self.types | named,
                None if name.is_empty() => {}
                None => self.unknown_type = Some(fault::clipped(name)),
            }
        }
        if flag("x-kubernetes-int-or-string") {
            self.types = Types::INTEGER | Types::STRING;
        }
        self.is_nullable = flag("nullable");
        self.has_default = source
            .get("default")
            .is_some_and(|default| !default.is_null());
        self.keeps_unknown_fields = flag("x-kubernetes-preserve-unknown-fields");
        self.is_resource = flag("x-kubernetes-embedded-resource");
        self.minimum = bound("minimum", "exclusiveMinimum");
        self.maximum = bound("maximum", "exclusiveMaximum");
        self.multiple_of = number("multipleOf");
        self.length = count("minLength", "maxLength");
        self.item_count = count("minItems", "maxItems");
        self.property_count = count("minProperties", "maxProperties");
        self.pattern = source
            .get("pattern")
            .and_then(NodeRef::as_str)
            .map(str::to_owned);

        let values: Vec<_> = list("enum")
            .filter_map(|value| json::convert(value).ok())
            .collect();
        self.allowed = (!values.is_empty()).then(|| Allowed {
            message: fault::not_among(&values),
            values: values.into_iter().collect(),
        });
        let mut seen = HashSet::new();
        let required = list("required")
            .filter_map(NodeRef::text)
            .filter(|name| seen.insert(*name));
        let required =
            required.filter(|name| !self.property(name).is_some_and(|field| field.has_default));
        self.required = required.map(str::to_owned).collect();
    }
}

/// Ignores a keyword of the wrong type, which the check of the CustomResourceDefinition itself reports.
fn compile(source: NodeRef<'_>, origin: Origin) -> Box<Schema> {
    let mut schema = Box::<Schema>::default();
    let each = |list: NodeRef<'_>| list.items().map(|item| *compile(item, origin)).collect();
    for (keyword, value) in source.pairs() {
        match keyword.text().unwrap_or_default() {
            "$ref" if origin == Origin::BuiltIn => {
                schema.reference = value.as_str().and_then(builtin::find)
            }
            "properties" if value.is_mapping() => {
                let properties = schema.properties.insert(HashMap::new());
                for (name, field) in value.pairs() {
                    properties.extend(
                        kubectl::key_name(name)
                            .map(|name| (name.to_owned(), compile(field, origin))),
                    );
                }
            }
            "additionalProperties" if value.as_yaml_1_1_bool() == Some(false) => {
                schema.additional = Additional::Refused
            }
            "additionalProperties" if !value.is_null() => {
                schema.additional = Additional::Matching(compile(value, origin));
            }
            "items" if value.is_mapping() => schema.items = Some(compile(value, origin)),
            "items" => schema.leading_items = each(value),
            "allOf" => schema.all_of = each(value),
            "anyOf" => schema.any_of = each(value),
            "oneOf" => schema.one_of = each(value),
            "not" if value.is_mapping() => schema.not = Some(compile(value, origin)),
            _ => {}
        }
    }
    schema.is_custom = origin == Origin::Custom;
    schema.read_rules(source);
    schema
}
