//! The warnings about a run as a whole, and what `--strict` makes of all warnings.

use krm_sdk::{Error, KubeObject};

use super::Run;
use crate::link_check::History;
use crate::{Code, Rendered, Tree};

impl Run<'_> {
    /// Warns of the links that the steps have broken.
    pub(super) fn check_links(
        &mut self,
        history: &History,
        tree: Option<&Tree>,
        rendered: &Rendered,
    ) {
        let start = || tree.map_or_else(Vec::<KubeObject>::new, Tree::items);
        for (finding, step) in history.broken_links(start, &rendered.items, &rendered.records) {
            self.reporter.report(Code::BrokenLink, &finding, Some(step));
        }
    }

    /// Whether warnings forbid this run to write or print any resource.
    pub(super) fn is_stopped_by_warnings(&self) -> bool {
        self.job.is_strict && self.reporter.warnings > 0
    }

    pub(super) fn fail_if_strict(&mut self) {
        if self.is_stopped_by_warnings() {
            let count = self.reporter.warnings;
            let message =
                format!("--strict allows no warning, but the run has {count}; nothing was written");
            self.fail(Code::Strict, Error::new(message));
        }
    }
}
