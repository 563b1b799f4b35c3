//! Write KRM functions: programs that kpt, Porch and kustomize run on a list of Kubernetes resources.
//!
//! ```no_run
//! use krm_sdk::{Context, Docs, KubeObject, Result, Results, Runner};
//!
//! /// Refuses resources outside one namespace.
//! #[derive(serde::Deserialize)]
//! struct EnforceNamespace {
//!     namespace: String,
//! }
//!
//! impl Runner for EnforceNamespace {
//!     fn run(&self, _: &Context, items: &mut [KubeObject], results: &mut Results) -> Result<()> {
//!         for item in items.iter().filter(|item| item.namespace() != Some(&self.namespace)) {
//!             results.error(format!("expected namespace {}", self.namespace)).at(item, "metadata.namespace");
//!         }
//!         Ok(())
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     krm_sdk::main(krm_sdk::runner::<EnforceNamespace>(), Docs::none())
//! }
//! ```
//!
//! # The types
//!
//! - A [`ResourceList`] is what a function reads and writes: [`KubeObject`]s, a config and [`Results`].
//! - A [`Runner`] is a config that can edit or check the items, and a [`Generator`] is a config
//!   that can also add and remove them. A [`Processor`] binds no config; any closure is one.
//! - The [`Context`] holds what the host provides: the raw config, the image tag, a log and a deadline.
//! - [`query`] has kustomize's selectors and field paths, and [`generated`] makes a generator safe to run in place.
//! - [`main`] makes a binary of a function, and [`execute`] and [`run`] run one inside your own process.
//! - A [`Function`] is a processor with its docs and its [`Need`]s, ready to be built into `krm`.
//! - With the feature `golden`, `assert_golden!` tests a function on a folder of cases.
//! - With the feature `k8s`, the module `typed` edits items as the types of `k8s-openapi`.
//! - With the feature `schema`, the module `schema` gives the JSON Schema of a config.
//!
//! Objects are [lossless YAML](yaml): what a function does not edit comes out byte for byte.

pub mod annotations;
mod cli;
mod config;
mod context;
mod docs;
mod error;
mod function;
pub mod generated;
mod generator;
#[cfg(feature = "golden")]
pub mod golden;
#[doc(hidden)]
pub mod host;
mod identity;
#[doc(hidden)]
pub mod input;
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
mod selector;
mod tag;
#[cfg(feature = "k8s")]
pub mod typed;

pub use krm_yaml as yaml;

pub use crate::cli::{Cli, main};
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
