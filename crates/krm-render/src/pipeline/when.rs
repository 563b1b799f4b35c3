//! A step's `when`: a condition in CEL on the resources that its function would get.

use krm_core::{Context, KubeObject, Result};

/// Why a step with a condition is refused without the cargo feature `when`.
pub(crate) const NOT_BUILT_IN: &str =
    "`when` is not supported, since this program was built without its feature `when`";

#[cfg(feature = "when")]
pub(crate) fn holds(context: &Context, condition: &str, items: &[KubeObject]) -> Result<bool> {
    krm_cel::step_condition(context, condition, items)
        .map_err(|error| error.context("cannot evaluate `when`"))
}

#[cfg(not(feature = "when"))]
pub(crate) fn holds(_: &Context, _: &str, _: &[KubeObject]) -> Result<bool> {
    Err(krm_core::Error::new(NOT_BUILT_IN))
}
