//! A function as a host such as `krm` sees it.

use std::fmt;

use crate::object::members::process_members;
use crate::processor::judge_faults;
use crate::{Context, Docs, Generator, Processor, ResourceList, Result, Runner, generator, runner};

/// A function that a host can run in its own process: its docs, its code, and what it needs.
///
/// Put one in a registry to build it into a `krm` of your own. For a standalone binary,
/// `krm_sdk::main` takes any [`Processor`].
///
/// ```
/// use krm_sdk::{Context, Docs, Function, Need, ResourceList, Result};
///
/// fn count_files(context: &Context, list: &mut ResourceList) -> Result<()> {
///     if context.allows(Need::Files) {
///         let count = std::fs::read_dir(".")?.count();
///         list.results.info(format!("the folder has {count} files"));
///     }
///     Ok(())
/// }
///
/// const COUNT_FILES: Function =
///     Function::new(Docs::none().named("count-files"), count_files).needing(&[Need::Files]);
/// assert!(COUNT_FILES.needs().contains(&Need::Files));
/// ```
#[derive(Clone, Copy)]
pub struct Function {
    docs: Docs,
    process: fn(&Context, &mut ResourceList) -> Result<()>,
    needs: &'static [Need],
    opens_lists: bool,
}

/// Something that a function asks of its host. A host grants only what the function asks for and
/// the host allows, and the function finds the answer in [`Context::allows`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Need {
    /// To read files of this machine. A server refuses, and the function runs without them.
    Files,
    /// To start the program of this name. A host that refuses does not run the function at all.
    Program(&'static str),
    /// To have the package at its config's `path` rendered.
    #[doc(hidden)]
    Bases,
    /// To reach the network. `krm` grants it with `--allow-network`.
    Network,
    /// To run in a process of its own under a server. Ask for it if the config is a program, such
    /// as a script, whose time and memory only the operating system can bound.
    OwnProcess,
    /// To remove every resource of a package. A render otherwise takes that for an accident.
    RemoveEverything,
    /// To read the resources that a step's selectors leave out, in [`Context::unselected`]. Ask for
    /// it if some resources say how to check the others, as policies do.
    Unselected,
}

impl Function {
    /// A function that needs nothing from its host.
    pub const fn new(docs: Docs, process: fn(&Context, &mut ResourceList) -> Result<()>) -> Self {
        Self {
            docs,
            process,
            needs: &[],
            opens_lists: false,
        }
    }

    /// The function that binds its config to the [`Runner`] `R`, and runs it.
    pub const fn of_runner<R: Runner>(docs: Docs) -> Self {
        Self::new(docs, |context, list| runner::<R>().process(context, list))
    }

    /// The function that binds its config to the [`Generator`] `G`, and runs it.
    pub const fn of_generator<G: Generator>(docs: Docs) -> Self {
        Self::new(docs, |context, list| {
            generator::<G>().process(context, list)
        })
    }

    /// The same function, asking its host for `needs`.
    #[must_use]
    pub const fn needing(self, needs: &'static [Need]) -> Self {
        Self { needs, ..self }
    }

    /// The same function, [seeing the members](crate::with_list_members) of each `List`.
    #[must_use]
    pub const fn with_list_members(self) -> Self {
        Self {
            opens_lists: true,
            ..self
        }
    }

    /// The function's name, which is the one in its docs.
    pub fn name(&self) -> &'static str {
        self.docs.name()
    }

    /// The function's README and metadata.
    pub fn docs(&self) -> Docs {
        self.docs
    }

    /// What the function asks of its host.
    pub fn needs(&self) -> &'static [Need] {
        self.needs
    }
}

impl Processor for Function {
    fn process(&self, context: &Context, list: &mut ResourceList) -> Result<()> {
        let outcome = match self.opens_lists {
            true => process_members(&self.process, context, list),
            false => (self.process)(context, list),
        };
        judge_faults(context, list);
        outcome
    }

    fn may_remove_everything(&self) -> bool {
        self.needs.contains(&Need::RemoveEverything)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
