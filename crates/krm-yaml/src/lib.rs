//! Lossless YAML: parse, edit in place, and print only what changed.
//!
//! ```
//! use krm_yaml::Document;
//!
//! let mut document = Document::parse("# The shop\nspec:\n  replicas: 1   # for now\n  mode: 0755\n")?;
//! document.root_mut().set_at("spec.replicas", 3)?;
//! document.root_mut().set_at("spec.open", "yes")?;
//! assert_eq!(
//!     document.to_yaml()?,
//!     "# The shop\nspec:\n  replicas: 3   # for now\n  mode: 0755\n  open: \"yes\"\n",
//! );
//! # Ok::<(), krm_yaml::Error>(())
//! ```
//!
//! # The types
//!
//! - A [`Stream`] is a file: its [`Document`]s, with their separators and the comments around them.
//! - A [`Node`] is a value that you own and can edit. It is `Send`, and cloning it copies no text.
//! - A [`NodeRef`] reads a value. Reads follow aliases and `<<` merge keys, and take the last of duplicate keys.
//! - A [`Mapping`] or [`Sequence`] is a collection opened for editing. Each is a list of [`Entry`]s.
//! - An [`Entry`] is a value with its key and its comments. Move the entry and they go along.
//! - A [`Path`] names a field, such as `spec.ports[0].name`.
//!
//! [`NodeRef::decode`] and [`Node::encode`] convert with serde. [`Node::update`] merges a new tree into an old one,
//! and keeps the text of all that is equal.
//!
//! An edit changes one place only. Writing through an alias replaces it with a copy, and the aliases of an edited
//! anchor keep the old value, unless the edit is [shared](Entry::edit_shared). [`limits`] states what is refused.

mod collection;
mod comment_search;
mod compare;
mod convert;
mod document;
mod emit;
mod encoding;
mod entry;
mod error;
mod fields;
mod inside;
mod layout;
pub mod limits;
mod lookup;
mod mapping;
mod merge;
mod node;
mod overlay;
mod parse;
mod path;
mod quoting;
mod scalar;
mod sequence;
mod serde;
mod shared;
mod source;
mod stream;
mod text;
mod view;
mod words;

pub use crate::document::Document;
pub use crate::encoding::utf8;
pub use crate::entry::{Entry, EntryRef};
pub use crate::error::{Error, Position, Result};
pub use crate::mapping::Mapping;
pub use crate::node::Node;
pub use crate::parse::Input;
pub use crate::path::{Path, Step};
pub use crate::quoting::{is_ambiguous, push_string};
pub use crate::scalar::{Kind, Style};
pub use crate::sequence::Sequence;
pub use crate::serde::{Decoder, UnknownField, nearest_name};
pub use crate::stream::{Size, Stream};
pub use crate::view::NodeRef;
