//! The objects, lists and results that functions and hosts share. It knows nothing of files.
//!
//! A function's author depends on `krm-sdk`, which re-exports all of this.

pub mod annotations;
mod code;
mod config;
mod context;
mod docs;
mod error;
mod function;
pub mod generated;
mod generator;
#[doc(hidden)]
pub mod host;
mod identity;
mod items;
pub mod json;
pub mod kptfile;
mod list;
mod object;
mod processor;
pub mod query;
mod results;
mod results_text;
mod runner;
#[cfg(feature = "schema")]
pub mod schema;
mod scope;
#[doc(hidden)]
pub mod secrets;
mod selector;
pub mod slips;
mod tag;
#[cfg(feature = "k8s")]
pub mod typed;

pub use krm_yaml as yaml;

pub use crate::code::Code;
pub use crate::config::{ConfigMapData, ConfigRules, UnknownFields};
pub use crate::context::Context;
pub use crate::docs::{Docs, Metadata};
pub use crate::error::{Error, Result};
pub use crate::function::{Function, Need};
pub use crate::generator::{Generator, generator};
pub use crate::identity::ResourceId;
pub use crate::items::{Items, ItemsMut};
pub use crate::list::ResourceList;
pub use crate::object::{KubeObject, with_list_members};
pub use crate::processor::{Output, Processor, chain, execute, run};
pub use crate::results::{FieldRef, FileRef, Finding, ResourceRef, Results, Severity};
pub use crate::runner::{Runner, runner};
pub use crate::scope::Scope;
pub use crate::selector::Selector;
pub use crate::tag::Tag;
