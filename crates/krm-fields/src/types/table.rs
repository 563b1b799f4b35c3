//! The fields of the built-in kinds, which tools/k8s-schemas generates.
//!
//! Each line is a name and its fields, as in `core.v1.Container args:[]string name:string`. A
//! field's type is `string`, `int`, `int|string`, `bool`, `[]` and the type of a list's elements, `{}`
//! and the type of a map's values, or the name of another line. Floats, quantities and raw JSON are
//! `any`. A kind is named as `apps/v1/Deployment`.

use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;
use krm_core::yaml::Step;

pub(super) const STRING: &str = "string";
pub(super) const INTEGER: &str = "int";
pub(super) const INTEGER_OR_STRING: &str = "int|string";
pub(super) const BOOLEAN: &str = "bool";
const ANY: &str = "any";
pub(super) const METADATA: &str = "meta.v1.ObjectMeta";

const TABLE: &str = include_str!("../../data/field-types.txt");

/// The text of a line's fields, and the type of each by its key, once one was asked for.
type Fields = (&'static str, OnceLock<HashMap<&'static str, &'static str>>);

/// The fields of each line, by its name.
static LINES: LazyLock<HashMap<&str, Fields>> = LazyLock::new(|| {
    let lines = TABLE.lines().filter_map(|line| line.split_once(' '));
    lines
        .map(|(name, fields)| (name, (fields, OnceLock::new())))
        .collect()
});

/// The name of one version of each group and kind.
static ANY_VERSION: LazyLock<HashMap<(&str, &str), &str>> = LazyLock::new(|| {
    let names = TABLE.lines().filter_map(|line| line.split(' ').next());
    let kinds = names.filter_map(|name| {
        let (api_version, kind) = name.rsplit_once('/')?;
        Some(((super::group_of(api_version), kind), name))
    });
    kinds.collect()
});

/// The type of a built-in kind. A version that Kubernetes has removed, such as the CronJob of
/// `batch/v1beta1`, takes the fields of one that it still has.
pub(super) fn kind(api_version: &str, kind: &str) -> Option<&'static str> {
    match LINES.get_key_value([api_version, "/", kind].concat().as_str()) {
        Some((name, _)) => Some(name),
        None => ANY_VERSION
            .get(&(super::group_of(api_version), kind))
            .copied(),
    }
}

/// The types of an object's fields, by their keys. `None` for a type that is no object.
pub(super) fn fields(object: &str) -> Option<&'static HashMap<&'static str, &'static str>> {
    let (text, by_key) = LINES.get(object)?;
    Some(by_key.get_or_init(|| {
        text.split(' ')
            .filter_map(|field| field.split_once(':'))
            .collect()
    }))
}

/// The type of a field or an element of `parent`, if that says anything.
pub(super) fn child(parent: &'static str, step: &Step) -> Option<&'static str> {
    let child = match step {
        Step::Index(_) => parent.strip_prefix("[]"),
        Step::Key(key) => parent
            .strip_prefix("{}")
            .or_else(|| fields(parent)?.get(key.as_str()).copied()),
    };
    child.filter(|child| *child != ANY)
}
