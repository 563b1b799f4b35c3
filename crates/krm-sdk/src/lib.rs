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
//! - [`Reach`] reads the files that a config names, and keeps it inside the package's repository.
//! - [`main`] makes a binary of a function, and [`execute`] and [`run`] run one inside your own process.
//! - A [`Function`] is a processor with its docs and its [`Need`]s, ready to be built into `krm`.
//! - With the feature `golden`, `assert_golden!` tests a function on a folder of cases.
//! - With the feature `k8s`, the module `typed` edits items as the types of `k8s-openapi`.
//! - With the feature `schema`, the module `schema` gives the JSON Schema of a config.
//!
//! Objects are [lossless YAML](yaml): what a function does not edit comes out byte for byte.

mod cli;
#[cfg(feature = "golden")]
pub mod golden;

pub use krm_core::*;
pub use krm_package::Reach;
#[doc(hidden)]
pub use krm_package::{input, ordinary_path};

pub use crate::cli::{Cli, main, main_of};
