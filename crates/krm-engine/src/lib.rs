//! Runs KRM functions. Every host calls a function through this crate, so the rules of safety
//! stand in one place. It knows no function by name, and nothing of packages on disk.
//!
//! ```
//! use krm_engine::{Call, InProcess, Outcome, Permissions};
//! use krm_core::secrets::Secrets;
//! use krm_core::{Docs, Function, KubeObject};
//!
//! let function = Function::new(Docs::none(), |_, list| list.items[0].set_label("app", "shop"));
//! let executor = InProcess::new(function, None, Permissions::none());
//! let items = [KubeObject::new("v1", "Pod", "web")];
//! let report = Call::new(&executor).on_items(&items, None, &mut Secrets::new());
//! let Outcome::Passed(Some(items)) = report.outcome else { panic!() };
//! assert_eq!(items[0].label("app"), Some("shop"));
//! ```
//!
//! - A [`Registry`] holds the built-in functions and Porch's [`FunctionConfig`]s. It finds the
//!   [`Target`] of an [`Image`].
//! - An [`Executor`] runs a function: [`InProcess`], [`Isolated`], a [`Binary`] or a [`Container`].
//! - A [`Call`] runs an executor behind the guards, and gives a [`Report`] with one [`Outcome`].
//!   The guards keep the time limit, refuse output that would lose resources, and hide Secrets.

mod call;
mod config;
mod container_engine;
mod executors;
mod image;
mod outcome;
mod permissions;
mod platform;
pub mod process;
mod registry;
mod version;
mod wire;

pub use crate::call::Call;
pub use crate::config::FunctionConfig;
pub use crate::container_engine::{ContainerEngine, Extras, Isolation, PullPolicy};
pub use crate::executors::{
    Binary, Container, Executor, InProcess, Isolated, Reply, Request, run_isolated,
};
pub use crate::image::Image;
pub use crate::outcome::{Cause, Failure, Outcome, Report};
pub use crate::permissions::Permissions;
pub use crate::registry::{DEFAULT_PREFIX, Registry, Target};
pub use crate::version::{Constraint, Version};
