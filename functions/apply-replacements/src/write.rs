//! Putting a value in a field, with the right type.

use krm_sdk::query::{Place, typed_by_text};
use krm_sdk::yaml::limits::MAX_DEPTH;
use krm_sdk::yaml::{Kind, Node, NodeRef};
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
    has_refused: bool,
}

impl Writer {
    pub(crate) fn new(keeps_source_type: bool) -> Self {
        Self {
            keeps_source_type,
            written_bytes: 0,
            has_refused: false,
        }
    }

    /// Whether the last error was this writer's, and not the path's.
    pub(crate) fn take_refusal(&mut self) -> bool {
        std::mem::take(&mut self.has_refused)
    }

    pub(crate) fn write(
        &mut self,
        field: &mut Node,
        place: Place<'_>,
        value: &Value,
        options: &Options,
    ) -> Result<(), String> {
        let new = self
            .new_value(field.view(), place, value, options)
            .inspect_err(|_| self.has_refused = true)?;
        let (old, new) = (field.view(), new.view());
        let Some(text) = new
            .text()
            .filter(|_| old.kind().is_scalar() && !self.keeps_source_type)
        else {
            field.set(new);
            return Ok(());
        };
        match (old.kind(), Kind::of_plain(text)) {
            (Kind::String, _) => field.set_string(text),
            (Kind::Bool, Kind::Bool)
            | (Kind::Int, Kind::Int)
            | (Kind::Float, Kind::Int | Kind::Float) => {
                field.set(Node::plain(text));
            }
            _ if place.takes_only_strings() => field.set_string(text),
            _ if new.kind() == Kind::String => field.set(typed_by_text(text)),
            _ => field.set(new),
        }
        Ok(())
    }

    fn new_value(
        &mut self,
        old: NodeRef<'_>,
        place: Place<'_>,
        value: &Value,
        options: &Options,
    ) -> Result<Node, String> {
        self.written_bytes += value.bytes;
        if self.written_bytes > MAX_WRITTEN_BYTES {
            return Err("the replacements write more than 1 GiB".to_owned());
        } else if place.steps().len() + value.depth > MAX_DEPTH {
            return Err(format!(
                "the copy would be nested more than {MAX_DEPTH} levels deep"
            ));
        } else if options.delimiter.is_empty() {
            return Ok(value.node.clone());
        }
        let (old, new) = (if old.is_null() { Some("") } else { old.text() })
            .zip(value.node.view().text())
            .ok_or(ONLY_SCALARS)?;
        let mut parts: Vec<&str> = old.split(&options.delimiter).collect();
        match usize::try_from(options.index) {
            Err(_) => parts.insert(0, new),
            Ok(index) if index < parts.len() => parts[index] = new,
            Ok(_) => parts.push(new),
        }
        Ok(parts.join(&options.delimiter).into())
    }
}
