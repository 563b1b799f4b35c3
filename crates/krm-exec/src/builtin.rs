//! The older form of [`Function`].

use std::fmt;

#[cfg(feature = "catalog")]
use krm_catalog::FUNCTIONS;
use krm_sdk::{Context, Docs, Function, Need, Processor, ResourceList, Result};

#[cfg(not(feature = "catalog"))]
const FUNCTIONS: &[Function] = &[];

/// A function of the catalog, as a library.
#[deprecated(note = "use `krm_sdk::Function`")]
#[derive(Clone, Copy)]
pub struct Builtin {
    function: Function,
    may_read_files: bool,
}

/// The catalog, by name.
#[deprecated(note = "use `krm_catalog::FUNCTIONS`")]
pub static BUILTINS: &[Builtin] = &{
    let mut all = [Builtin::of(Function::new(Docs::none(), |_, _| Ok(()))); FUNCTIONS.len()];
    // A constant cannot be built with an iterator.
    let mut position = 0;
    while position < all.len() {
        all[position] = Builtin::of(FUNCTIONS[position]);
        position += 1;
    }
    all
};

impl Builtin {
    /// The older form of a function.
    pub const fn of(function: Function) -> Self {
        Self {
            function,
            may_read_files: true,
        }
    }

    /// The function in its present form.
    pub fn function(&self) -> Function {
        self.function
    }

    /// Whether [`without_files`](Self::without_files) has not been called.
    pub fn may_read_files(&self) -> bool {
        self.may_read_files
    }

    /// The built-in of this name.
    pub fn named(name: &str) -> Option<Self> {
        BUILTINS
            .iter()
            .copied()
            .find(|builtin| builtin.name() == name)
    }

    /// The same function, unable to read this machine's files, as a server needs it.
    #[must_use]
    pub fn without_files(self) -> Self {
        Self {
            may_read_files: false,
            ..self
        }
    }

    /// Whether the function needs a process of its own.
    pub fn runs_scripts(&self) -> bool {
        self.function.needs().contains(&Need::OwnProcess)
    }

    /// The function's name.
    pub fn name(&self) -> &'static str {
        self.function.name()
    }

    /// The function's README and metadata.
    pub fn docs(&self) -> Docs {
        self.function.docs()
    }
}

impl Processor for Builtin {
    fn process(&self, context: &Context, list: &mut ResourceList) -> Result<()> {
        if self.may_read_files {
            return self.function.process(context, list);
        }
        self.function
            .process(&context.clone().with_grants([]), list)
    }
}

impl fmt::Debug for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.function.fmt(f)
    }
}
