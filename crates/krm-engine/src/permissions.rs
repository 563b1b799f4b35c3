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
        self.programs || !starts_a_program(function)
    }

    pub(crate) fn grants(self, function: &Function) -> impl Iterator<Item = Need> {
        let needs = function.needs().iter().copied();
        needs.filter(move |need| match need {
            Need::Files | Need::Bases => self.files,
            Need::Program(_) => self.programs,
            Need::Network => self.network,
            Need::OwnProcess | Need::RemoveEverything | Need::Unselected => true,
            _ => false,
        })
    }
}

pub(crate) fn starts_a_program(function: &Function) -> bool {
    let is_program = |need: &Need| matches!(need, Need::Program(_));
    function.needs().iter().any(is_program)
}
