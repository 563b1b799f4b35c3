//! What the Go function offers and this one does not. It can be loaded and named, and fails when it is used.

#![expect(
    unsafe_code,
    reason = "the interpreter's derives implement its unsafe traits"
)]

use allocative::Allocative;
use derive_more::Display;
use starlark::any::ProvidesStaticType;
use starlark::eval::{Arguments, Evaluator};
use starlark::values::{Heap, NoSerialize, StarlarkValue, Value, starlark_value};
use starlark::{StarlarkPagablePanic, starlark_simple_value};

use crate::fault;

/// A module, by its file, or any member of it.
#[derive(
    Clone, Debug, Display, Allocative, NoSerialize, ProvidesStaticType, StarlarkPagablePanic,
)]
#[display("<module {_0}>")]
pub(super) struct Unsupported(pub(super) String);

starlark_simple_value!(Unsupported);

#[starlark_value(type = "module")]
impl<'v> StarlarkValue<'v> for Unsupported {
    fn get_attr(&self, _: &str, heap: Heap<'v>) -> Option<Value<'v>> {
        Some(heap.alloc(self.clone()))
    }

    fn invoke(
        &self,
        _: Value<'v>,
        _: &Arguments<'v, '_>,
        _: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let why = if matches!(&*self.0, "http.star" | "xlsx.star") {
            ": a script never reaches the network"
        } else {
            ""
        };
        Err(fault(format!(
            "the module {} is not supported{why}",
            self.0
        )))
    }
}

#[derive(Debug, Display, Allocative, NoSerialize, ProvidesStaticType, StarlarkPagablePanic)]
#[display("<open_api>")]
pub(crate) struct OpenApi;

starlark_simple_value!(OpenApi);

const NO_OPEN_API: &str = "ctx.open_api is not supported: this function has no OpenAPI definitions";

#[starlark_value(type = "open_api")]
impl<'v> StarlarkValue<'v> for OpenApi {
    fn at(&self, _: Value<'v>, _: Heap<'v>) -> starlark::Result<Value<'v>> {
        Err(fault(NO_OPEN_API))
    }

    fn is_in(&self, _: Value<'v>) -> starlark::Result<bool> {
        Err(fault(NO_OPEN_API))
    }
}
