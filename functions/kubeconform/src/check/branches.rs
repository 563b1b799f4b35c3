//! `allOf`, `anyOf`, `oneOf` and `not`.

use krm_sdk::Result;
use krm_sdk::yaml::NodeRef;

use super::{Checker, Place};
use crate::fault::{self, FORBIDDEN, Fault, SEVERAL_MATCH};
use crate::schema::Schema;

impl<'v> Checker<'_, '_, 'v> {
    pub(super) fn check_branches(
        &mut self,
        schema: &Schema,
        value: NodeRef<'v>,
        place: Place<'_>,
    ) -> Result<()> {
        let within = Place {
            is_strict: false,
            enclosing: place.enclosing.or(Some(schema)),
            ..place
        };
        // Where a match can be a fault, a default must not make one.
        let apart = Place {
            enclosing: None,
            ..within
        };
        for branch in &schema.all_of {
            self.check(branch, value, within)?;
        }
        self.count_matches(&schema.any_of, value, within, 1)?;
        // A built-in `oneOf` only chooses by type, and strict mode must reach the schemas of a CRD through it.
        let is_strict = place.is_strict
            && schema
                .one_of
                .iter()
                .any(|branch| branch.reference.is_some());
        if self.count_matches(&schema.one_of, value, Place { is_strict, ..apart }, 2)? > 1 {
            self.report(SEVERAL_MATCH)?;
        }
        if let Some(forbidden) = &schema.not
            && self.attempt(forbidden, value, apart)?.is_empty()
        {
            self.report(FORBIDDEN)?;
        }
        Ok(())
    }

    /// Counts up to `enough`, and reports why if no branch matches.
    fn count_matches(
        &mut self,
        branches: &[Schema],
        value: NodeRef<'v>,
        place: Place<'_>,
        enough: usize,
    ) -> Result<usize> {
        let (mut matches, mut failures) = (0, Vec::new());
        for branch in branches {
            match self.attempt(branch, value, place)? {
                faults if faults.is_empty() => matches += 1,
                faults => failures.push(faults),
            }
            if matches == enough {
                break;
            }
        }
        if matches == 0 && !failures.is_empty() {
            let path = self.path()?;
            self.faults.extend(fault::of_alternatives(&path, failures));
        }
        Ok(matches)
    }

    /// The faults that a branch finds, without reporting them.
    fn attempt(
        &mut self,
        branch: &Schema,
        value: NodeRef<'v>,
        place: Place<'_>,
    ) -> Result<Vec<Fault>> {
        let before = self.faults.len();
        self.check(branch, value, place)?;
        Ok(self.faults.split_off(before))
    }
}
