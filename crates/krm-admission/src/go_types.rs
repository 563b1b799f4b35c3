//! The Go types of Kubernetes' stable kinds, from the table that tools/go-types writes.
//!
//! A line is `apps/v1/Deployment apps.v1.Deployment` for a kind, or a struct's name and its sorted
//! fields. A field is its key, a mark for its [`Presence`], and its type. A type is a struct's
//! name, a word that [`Shape::parse`] knows, or `[]` or `{}` before the type of the elements.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

const TABLE: &str = include_str!("../data/go-types.txt");

static ROWS: LazyLock<HashMap<&str, Struct>> = LazyLock::new(|| {
    let rows = TABLE.lines().filter(|line| !line.starts_with('#'));
    let rows = rows.map(|line| {
        let (name, text) = line.split_once(' ').unwrap_or((line, ""));
        let fields = OnceLock::new();
        (name, Struct { name, text, fields })
    });
    rows.collect()
});

pub(crate) struct Struct {
    /// As in `core.v1.PodSpec`.
    pub(crate) name: &'static str,
    text: &'static str,
    fields: OnceLock<Vec<Field>>,
}

pub(crate) struct Field {
    pub(crate) key: &'static str,
    pub(crate) presence: Presence,
    pub(crate) shape: Shape,
}

/// When Go writes a field.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Presence {
    /// `*`, a pointer: whenever it was given, even as `false`.
    IfGiven,
    /// `?`, `omitempty`: unless it is false, zero or empty. A struct never counts as empty.
    UnlessEmpty,
    /// `!`: even if it was not given.
    Always,
}

pub(crate) enum Shape {
    Text,
    Flag,
    Integer,
    IntegerOrText,
    /// Written in base64.
    Bytes,
    Quantity,
    /// A map of quantities, such as a container's limits.
    Resources,
    List(Box<Shape>),
    Map(Box<Shape>),
    Struct(&'static Struct),
    /// A time or embedded JSON, which stays as it is.
    Any,
}

pub(crate) fn of_kind(api_version: &str, kind: &str) -> Option<&'static Struct> {
    named(named(&format!("{api_version}/{kind}"))?.text)
}

pub(crate) fn named(name: &str) -> Option<&'static Struct> {
    ROWS.get(name)
}

impl Struct {
    /// They are parsed at the first use, since a run meets few of the structs.
    pub(crate) fn fields(&self) -> &[Field] {
        self.fields
            .get_or_init(|| self.text.split(' ').filter_map(Field::parse).collect())
    }

    pub(crate) fn field(&self, key: &str) -> Option<&Field> {
        let fields = self.fields();
        fields.get(fields.binary_search_by_key(&key, |field| field.key).ok()?)
    }
}

impl Field {
    fn parse(text: &'static str) -> Option<Self> {
        let (key, rest) = text.split_at(text.find(['*', '?', '!'])?);
        let (mark, shape) = rest.split_at(1);
        let presence = match mark {
            "*" => Presence::IfGiven,
            "?" => Presence::UnlessEmpty,
            _ => Presence::Always,
        };
        Some(Self {
            key,
            presence,
            shape: Shape::parse(shape),
        })
    }
}

impl Shape {
    fn parse(text: &str) -> Self {
        if let Some(element) = text.strip_prefix("[]") {
            return Self::List(Box::new(Self::parse(element)));
        }
        if let Some(element) = text.strip_prefix("{}") {
            return Self::Map(Box::new(Self::parse(element)));
        }
        match text {
            "string" => Self::Text,
            "bool" => Self::Flag,
            "int" => Self::Integer,
            "int|string" => Self::IntegerOrText,
            "bytes" => Self::Bytes,
            "quantity" => Self::Quantity,
            "resources" => Self::Resources,
            name => named(name).map_or(Self::Any, Self::Struct),
        }
    }
}

#[test]
fn the_fields_of_every_struct_can_be_found() {
    for row in ROWS.values() {
        assert!(row.fields().is_sorted_by_key(|field| field.key));
    }
    assert!(of_kind("apps/v1", "Deployment").is_some());
}
