//! The older names of `krm-engine` and `krm-catalog`. New code should use those two crates.
//!
//! | Here | Use |
//! |---|---|
//! | [`Catalog`] | `krm_engine::Registry`, from `krm_catalog::registry()` |
//! | [`Builtin`], [`BUILTINS`] | `krm_sdk::Function`, `krm_catalog::FUNCTIONS` |
//! | [`Executor`] | `krm_engine::Target` |
//! | [`FunctionConfig::read`] | `Registry::read_configs` |
//! | [`Engine`] | `krm_engine::ContainerEngine` |
//! | All else | The same name in `krm_engine` |

#![expect(deprecated, reason = "this crate is the deprecated wrappers")]

mod builtin;
mod catalog;

pub use krm_engine::{
    Constraint, ContainerEngine as Engine, DEFAULT_PREFIX, Image, Isolation, PullPolicy, Version,
    process,
};

pub use crate::builtin::{BUILTINS, Builtin};
pub use crate::catalog::{Catalog, Executor, FunctionConfig};
