//! A resource's data as a flat list of fields, so that comments, layout and key order play no part.

use std::collections::HashMap;

use krm_yaml::{Kind, NodeRef, Path, Step};

use crate::KubeObject;
use crate::annotations::{GENERATED_BY, is_host};

/// A value with nothing inside it: a scalar, or an empty map or list.
pub(super) struct Field<'a> {
    pub(super) path: &'a Path,
    /// The hash of its path.
    pub(super) place: u64,
    pub(super) value: NodeRef<'a>,
}

impl Field<'_> {
    /// The hash of its path and its value. Two spellings of one number give the same hash.
    pub(super) fn hash(&self) -> u64 {
        let value = self.value;
        let text = value.text().unwrap_or_default();
        let (kind, text) = match value.kind() {
            Kind::String => return hash(hash(self.place, "string"), text),
            Kind::Null => ("null", String::new()),
            Kind::Mapping => ("map", String::new()),
            Kind::Sequence => ("list", String::new()),
            Kind::Bool => ("bool", text.to_lowercase()),
            Kind::Int | Kind::Float => match (value.as_i128(), value.as_f64()) {
                (Some(whole), _) => ("number", whole.to_string()),
                (None, Some(number)) => ("number", number.to_string()),
                (None, None) => ("number", text.to_owned()),
            },
        };
        hash(hash(self.place, kind), &text)
    }
}

/// FNV-1a, with its bits mixed once more. Packages store these hashes, so this must never change.
pub fn hash(seed: u64, text: &str) -> u64 {
    let mut state = seed ^ 0xcbf2_9ce4_8422_2325;
    for byte in text.bytes() {
        state = (state ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    }
    state = (state ^ (state >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    state ^ (state >> 29)
}

/// Hosts and generators write these annotations for themselves, so they are never a person's edit.
fn is_bookkeeping(key: &str) -> bool {
    is_host(key)
        || key.starts_with("internal.kpt.dev/")
        || matches!(key, GENERATED_BY | "cnrm.cloud.google.com/blueprint")
}

pub(super) fn for_each_field(root: NodeRef<'_>, visit: &mut dyn FnMut(Field<'_>)) {
    walk(root, &mut Path::new(), 0, visit);
}

fn walk(value: NodeRef<'_>, path: &mut Path, place: u64, visit: &mut dyn FnMut(Field<'_>)) {
    let is_annotations = matches!(
        path.steps(),
        [Step::Key(first), Step::Key(second)] if first == "metadata" && second == "annotations"
    );
    // A host cannot tell empty annotations from none.
    let mut is_field = !is_annotations;
    for (key, child) in value.fields() {
        is_field = false;
        if !(is_annotations && is_bookkeeping(key)) {
            path.push(key);
            walk(child, path, hash(place, key), visit);
            path.pop();
        }
    }
    for (index, child) in value.items().enumerate() {
        is_field = false;
        path.push(index);
        walk(child, path, hash(!place, &index.to_string()), visit);
        path.pop();
    }
    if is_field {
        visit(Field { path, place, value });
    }
}

/// A field that two versions of a resource do not agree on.
#[derive(Clone, Debug)]
pub struct Difference {
    /// Where the field is.
    pub path: Path,
    /// Whether the newer version has no value there.
    pub is_removal: bool,
    pub(super) place: u64,
}

/// The fields that differ, in the order of `old` and then of `new`. `None` has no fields.
pub fn differences(old: &KubeObject, new: Option<&KubeObject>) -> Vec<Difference> {
    let mut unmatched = HashMap::new();
    if let Some(new) = new {
        for_each_field(new.root(), &mut |field| {
            unmatched.insert(field.place, field.hash());
        });
    }
    let mut found = Vec::new();
    let mut note = |field: &Field<'_>, is_removal| {
        found.push(Difference {
            path: field.path.clone(),
            is_removal,
            place: field.place,
        });
    };
    for_each_field(
        old.root(),
        &mut |field| match unmatched.remove(&field.place) {
            Some(hash) if hash == field.hash() => {}
            other => note(&field, other.is_none()),
        },
    );
    if let Some(new) = new.filter(|_| !unmatched.is_empty()) {
        for_each_field(new.root(), &mut |field| {
            if unmatched.contains_key(&field.place) {
                let is_emptied = field.value.is_empty() && old.follow(field.path).is_some();
                note(&field, is_emptied);
            }
        });
    }
    found
}

/// The fields as a message lists them. It has no values, since they may be secret.
pub fn name_fields(fields: &[Difference]) -> String {
    const MOST_NAMED: usize = 10;
    let named = fields.iter().take(MOST_NAMED);
    let names: Vec<_> = named.map(|field| format!("`{}`", field.path)).collect();
    match fields.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}
