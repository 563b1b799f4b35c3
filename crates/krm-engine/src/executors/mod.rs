//! The ways to run a function. Each is one file, behind the [`Executor`] trait.

mod binary;
mod container;
mod in_process;
mod isolated;

use std::fmt;

use krm_core::{Context, KubeObject, ResourceList, Result};

pub use self::binary::Binary;
pub use self::container::Container;
pub use self::in_process::InProcess;
pub use self::isolated::{Isolated, run_isolated};
use crate::process::Finished;
use crate::{Failure, wire};

/// A way to run a function. Its `Display` is what a progress line shows, such as `built in`.
///
/// An executor only delivers the request and brings back the reply. Hosts run it through a
/// [`Call`](crate::Call), which judges the reply, so an executor has no rules of safety of its own.
pub trait Executor: fmt::Debug + fmt::Display + Send + Sync {
    /// Runs the function, and stops soon after [`Context::check_deadline`] starts to fail.
    fn execute(&self, request: Request<'_>, context: &Context) -> Result<Reply, Failure>;
}

/// A function's input, in the form that the host has. An executor asks for the form that it needs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Request<'a> {
    /// Parsed resources, as a render has them.
    Items {
        /// The resources.
        items: &'a [KubeObject],
        /// The function's config.
        config: Option<&'a KubeObject>,
    },
    /// The text of a list, as a server receives it.
    Text(&'a [u8]),
}

impl Request<'_> {
    /// The request as a list, for a function in this process.
    pub fn to_list(self) -> Result<ResourceList> {
        match self {
            Self::Items { items, config } => {
                let mut list = ResourceList::new(items.to_vec());
                list.function_config = config.cloned();
                Ok(list)
            }
            Self::Text(text) => ResourceList::parse(text)
                .map_err(|error| error.context("cannot read the ResourceList")),
        }
    }

    /// The request as the text that kpt would send, for a program's stdin.
    pub fn to_text(self) -> Result<Vec<u8>> {
        match self {
            Self::Items { .. } => wire::to_text(self.to_list()?),
            Self::Text(text) => Ok(text.to_vec()),
        }
    }
}

/// What an executor brings back, before it is judged.
#[derive(Debug)]
#[non_exhaustive]
pub enum Reply {
    /// The list as a function in this process left it. An error among its results is a failure.
    Edited(Box<ResourceList>),
    /// What a program wrote, and how the program ended.
    Written(Finished),
    /// The executor chose not to run the function.
    Skipped,
}
