//! What a host allows the functions that run in its process.

use krm_core::{Function, Need};

/// What a host allows. A function is granted those of its [`Need`]s that are allowed here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Permissions {
    /// Reading files of this machine.
    pub files: bool,
    /// Starting a program that the function names in its needs.
    pub programs: bool,
    /// Reaching the network.
    pub network: bool,
}

impl Permissions {
    /// Nothing is allowed. A server runs other people's configs with these.
    pub fn none() -> Self {
        Self::default()
    }

    /// Whether the function can run at all. A function can do without files or the network, but
    /// not without its program.
    pub fn can_run(self, function: &Function) -> bool {
        let is_program = |need: &Need| matches!(need, Need::Program(_));
        self.programs || !function.needs().iter().any(is_program)
    }

    pub(crate) fn grants(self, function: &Function) -> impl Iterator<Item = Need> {
        function
            .needs()
            .iter()
            .copied()
            .filter(move |need| match need {
                Need::Files => self.files,
                Need::Program(_) => self.programs,
                Need::Network => self.network,
                Need::OwnProcess | Need::RemoveEverything => true,
                _ => false,
            })
    }
}
