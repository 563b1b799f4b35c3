//! Putting a value in a field, with the right type.

use krm_fields::scalars::has_string_tag;
use krm_fields::types::FieldType;
use krm_sdk::query::{Place, typed_by_text};
use krm_sdk::yaml::limits::MAX_DEPTH;
use krm_sdk::yaml::{Kind, Node, NodeRef, Path, Style};
use krm_sdk::{Error, Result};

use crate::config::Options;

pub(crate) const ONLY_SCALARS: &str = "delimiter option can only be used with scalar nodes";

/// A value that is copied into itself doubles with each replacement.
const MAX_VALUE_BYTES: usize = 64 << 20;
const MAX_WRITTEN_BYTES: usize = 1 << 30;
const BYTES_PER_NODE: usize = 8;

pub(crate) struct Value {
    node: Node,
    bytes: usize,
    depth: usize,
}

impl Value {
    pub(crate) fn new(node: &Node) -> Result<Self> {
        let mut value = Self {
            node: node.clone(),
            bytes: 0,
            depth: 0,
        };
        value.measure(node.view(), 0)?;
        Ok(value)
    }

    fn measure(&mut self, node: NodeRef<'_>, depth: usize) -> Result<()> {
        self.bytes += BYTES_PER_NODE + node.text().map_or(0, str::len);
        self.depth = self.depth.max(depth);
        if self.bytes > MAX_VALUE_BYTES {
            return Err(Error::new(
                "the value is larger than 64 MiB; is it copied into itself?",
            ));
        }
        let mut children = node
            .items()
            .chain(node.pairs().flat_map(|(key, value)| [key, value]));
        children.try_for_each(|child| self.measure(child, depth + 1))
    }
}

pub(crate) struct Writer {
    keeps_source_type: bool,
    written_bytes: usize,
    /// How many later targets may add a part at the same end of the same field.
    pub(crate) later_additions: usize,
    /// Why a cluster would refuse a value that was written, and the field.
    pub(crate) refusals: Vec<(&'static str, Path)>,
}

impl Writer {
    pub(crate) fn new(keeps_source_type: bool) -> Self {
        Self {
            keeps_source_type,
            written_bytes: 0,
            later_additions: 0,
            refusals: Vec::new(),
        }
    }

    /// Returns whether the value holds the delimiter, and so has filled several parts of the field.
    pub(crate) fn write(
        &mut self,
        field: &mut Node,
        place: Place<'_>,
        resource_type: &FieldType,
        value: &Value,
        options: &Options,
    ) -> Result<bool, String> {
        self.check_limits(place, value)?;
        let (new, is_split) = match options.delimiter.as_str() {
            "" => (value.node.clone(), false),
            _ => with_part_replaced(
                field.view(),
                value.node.view(),
                options,
                self.later_additions,
            )?,
        };
        self.put(field, place, resource_type, new)?;
        Ok(is_split)
    }

    fn put(
        &mut self,
        field: &mut Node,
        place: Place<'_>,
        resource_type: &FieldType,
        mut new: Node,
    ) -> Result<(), String> {
        // A document inside a string has no schema.
        let field_type = if place.is_embedded() {
            FieldType::default()
        } else {
            resource_type.at_new(place.steps()).map_err(|error| {
                format!("{error}; write a key that has dots in brackets, as in `labels.[a.b/c]`")
            })?
        };
        if new.view().text().is_none() {
            field_type
                .quote_strings(&mut new)
                .map_err(|error| error.to_string())?;
            field.set(new);
            return Ok(());
        }
        let (old, new) = (field.view(), new.view());
        let text = new.text().unwrap_or_default();
        if let Some(reason) = field_type
            .refusal_of(text)
            .filter(|_| old.text() != Some(text))
        {
            self.refusals.push((reason, place.steps().into()));
        }
        match (old.kind(), Kind::of_plain(text)) {
            // A new value loses the tag, so quotes take over its job for the next one.
            _ if has_string_tag(old) => field.set(Node::styled(text, Style::DoubleQuoted)),
            _ if field_type.is_string() => field.set_string(text),
            (kind, _) if self.keeps_source_type || !kind.is_scalar() => field.set(new),
            // The field held a placeholder or a port's name, and a cluster refuses `"80"` there.
            (Kind::String, Kind::Int) if field_type.is_integer() => field.set(Node::plain(text)),
            (Kind::String, _) => field.set_string(text),
            (Kind::Bool, Kind::Bool)
            | (Kind::Int, Kind::Int)
            | (Kind::Float, Kind::Int | Kind::Float) => {
                field.set(Node::plain(text));
            }
            _ if !field_type.is_known() && place.takes_only_strings() => field.set_string(text),
            _ if new.kind() == Kind::String => field.set(typed_by_text(text)),
            _ => field.set(new),
        }
        Ok(())
    }

    fn check_limits(&mut self, place: Place<'_>, value: &Value) -> Result<(), String> {
        self.written_bytes += value.bytes;
        if self.written_bytes > MAX_WRITTEN_BYTES {
            return Err("the replacements write more than 1 GiB".to_owned());
        } else if place.steps().len() + value.depth > MAX_DEPTH {
            return Err(format!(
                "the copy would be nested more than {MAX_DEPTH} levels deep"
            ));
        }
        Ok(())
    }
}

/// The old text with the new one as its part at the index, and whether that added several parts.
fn with_part_replaced(
    old: NodeRef<'_>,
    new: NodeRef<'_>,
    options: &Options,
    later_additions: usize,
) -> Result<(Node, bool), String> {
    let (old, new) = (if old.is_null() { Some("") } else { old.text() })
        .zip(new.text())
        .ok_or(ONLY_SCALARS)?;
    let mut parts: Vec<&str> = old.split(&options.delimiter).collect();
    let new_parts: Vec<&str> = new.split(&options.delimiter).collect();
    // The parts that an earlier render has added are at that end, or just inside what later targets add.
    let windows = || parts.windows(new_parts.len());
    let reach = (later_additions + 1).min(parts.len().saturating_sub(new_parts.len()));
    let is_appended = windows()
        .rev()
        .take(reach)
        .any(|window| window == new_parts);
    let is_prepended = windows().take(reach).any(|window| window == new_parts);
    match usize::try_from(options.index) {
        // An earlier render wrote it, and replacing only its first part would repeat the rest.
        Ok(index)
            if parts
                .get(index..)
                .is_some_and(|rest| rest.starts_with(&new_parts)) =>
        {
            return Ok((old.into(), false));
        }
        Ok(index) if index < parts.len() => parts[index] = new,
        Ok(_) if is_appended => {}
        Err(_) if is_prepended => {}
        Ok(_) => parts.push(new),
        Err(_) => parts.insert(0, new),
    }
    let text = parts.join(&options.delimiter);
    let is_split = new_parts.len() > 1 && text != old;
    Ok((text.into(), is_split))
}
