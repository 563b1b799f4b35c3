//! From an image's name to what runs it. As in Porch, a built-in comes before a binary, and that before a container.
//!
//! ```
//! use krm_exec::{Catalog, Executor, Image};
//!
//! let image = Image::parse("gcr.io/kpt-fn/set-labels:v0.1.5")?;
//! let Some(Executor::Builtin { builtin, tag }) = Catalog::new().find(&image, None) else { panic!() };
//! assert_eq!((builtin.name(), tag.unwrap().as_str()), ("set-labels", "v0.1.5"));
//! # Ok::<(), krm_sdk::Error>(())
//! ```
//!
//! - A [`Catalog`] knows the [`Builtin`]s and Porch's [`FunctionConfig`]s, and finds the [`Executor`] of an [`Image`].
//! - A [`Constraint`] chooses among tags.
//! - [`process::run`] runs a binary, and an [`Engine`] a container.

mod builtins;
mod catalog;
mod config;
mod container;
mod image;
mod package_context;
pub mod process;
mod version;

pub use crate::builtins::{BUILTINS, Builtin};
pub use crate::catalog::{Catalog, DEFAULT_PREFIX, Executor};
pub use crate::config::FunctionConfig;
pub use crate::container::{Engine, Isolation, PullPolicy};
pub use crate::image::Image;
pub use crate::version::{Constraint, Version};
