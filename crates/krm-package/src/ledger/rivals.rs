//! Two steps of one function that cannot tell their outputs apart, as when their configs have one name.

use std::collections::HashSet;

use krm_core::annotations::GENERATED_BY;
use krm_core::host::generated::function_in;
use krm_core::{Code, Finding, KubeObject, Severity};

use super::{Entry, Ledger, Made};

impl Ledger {
    /// Notes what a step has removed of a rival's output. `second` is any output of that step.
    pub(super) fn contest_removed(
        &mut self,
        before: &[KubeObject],
        after: &[KubeObject],
        second: &Made,
    ) {
        let left: HashSet<_> = after.iter().filter_map(|it| self.position_of(it)).collect();
        for item in before {
            if let Some(position) = self.position_of(item).filter(|it| !left.contains(it)) {
                let entry = &mut self.entries[position];
                let first = entry.made.as_ref();
                entry.is_contested |= first.is_some_and(|first| are_rivals(first, second));
            }
        }
    }
}

/// Whether a step has put other data over what a rival made.
pub(super) fn overwrites(first: &Made, second: &Made) -> bool {
    are_rivals(first, second) && owner(first).is_some() && first.output != second.output
}

fn are_rivals(first: &Made, second: &Made) -> bool {
    let (Some(one), Some(other)) = (&first.step, &second.step) else {
        return false;
    };
    let is_one_config = first.config_file.is_some() && first.config_file == second.config_file;
    one != other
        && !is_one_config
        && function_in(one) == function_in(other)
        && owner(first) == owner(second)
}

fn owner(made: &Made) -> Option<&str> {
    made.output.annotation(GENERATED_BY)?.split('/').next()
}

pub(super) fn refuse(entry: &Entry) -> Option<Finding> {
    let made = entry.made.as_ref()?;
    let message = format!(
        "one step of {} generates this resource, and another takes it for its own; give their \
         configs different names, or make one step of the two",
        function_in(made.step.as_deref()?)
    );
    let mut finding = Finding::new(Severity::Error, message);
    finding.coded(Code::NotGenerated).about(&made.output);
    Some(finding)
}
