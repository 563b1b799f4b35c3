//! `math.star`.

#![expect(
    unsafe_code,
    reason = "the interpreter's derives implement its unsafe traits"
)]

use std::f64::consts::{E, PI, TAU};

use allocative::Allocative;
use derive_more::Display;
use num_bigint::BigInt;
use starlark::any::ProvidesStaticType;
use starlark::environment::GlobalsBuilder;
use starlark::eval::{Arguments, Evaluator};
use starlark::values::float::UnpackFloat;
use starlark::values::{Heap, NoSerialize, StarlarkValue, UnpackValue, Value, starlark_value};
use starlark::{StarlarkPagablePanic, starlark_module, starlark_simple_value};

use crate::fault;

#[derive(Clone, Copy, Debug)]
enum Formula {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
}

const FORMULAS: [(&str, Formula); 25] = [
    ("acos", Formula::Unary(libm::acos)),
    ("acosh", Formula::Unary(libm::acosh)),
    ("asin", Formula::Unary(libm::asin)),
    ("asinh", Formula::Unary(libm::asinh)),
    ("atan", Formula::Unary(libm::atan)),
    ("atan2", Formula::Binary(libm::atan2)),
    ("atanh", Formula::Unary(libm::atanh)),
    ("copysign", Formula::Binary(libm::copysign)),
    ("cos", Formula::Unary(libm::cos)),
    ("cosh", Formula::Unary(libm::cosh)),
    ("degrees", Formula::Unary(|radians| 360.0 * radians / TAU)),
    ("exp", Formula::Unary(f64::exp)),
    ("fabs", Formula::Unary(libm::fabs)),
    ("gamma", Formula::Unary(libm::tgamma)),
    ("hypot", Formula::Binary(libm::hypot)),
    ("mod", Formula::Binary(libm::fmod)),
    ("pow", Formula::Binary(libm::pow)),
    ("radians", Formula::Unary(|degrees| TAU * degrees / 360.0)),
    ("remainder", Formula::Binary(libm::remainder)),
    ("round", Formula::Unary(libm::round)),
    ("sin", Formula::Unary(libm::sin)),
    ("sinh", Formula::Unary(libm::sinh)),
    ("sqrt", Formula::Unary(libm::sqrt)),
    ("tan", Formula::Unary(libm::tan)),
    ("tanh", Formula::Unary(libm::tanh)),
];

#[derive(Debug, Display, Allocative, NoSerialize, ProvidesStaticType, StarlarkPagablePanic)]
#[display("<built-in function {name}>")]
struct Function {
    #[allocative(skip)]
    name: &'static str,
    #[allocative(skip)]
    formula: Formula,
}

starlark_simple_value!(Function);

#[starlark_value(type = "function")]
impl<'v> StarlarkValue<'v> for Function {
    fn invoke(
        &self,
        _: Value<'v>,
        arguments: &Arguments<'v, '_>,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let heap = eval.heap();
        let float = |value| UnpackFloat::unpack_param(value).map(|float| float.0);
        arguments.no_named_args()?;
        Ok(heap.alloc(match self.formula {
            Formula::Unary(formula) => formula(float(arguments.positional1(heap)?)?),
            Formula::Binary(formula) => {
                let [x, y] = arguments.positional(heap)?;
                formula(float(x)?, float(y)?)
            }
        }))
    }
}

pub(super) fn members(builder: &mut GlobalsBuilder) {
    for (name, formula) in FORMULAS {
        builder.set(name, Function { name, formula });
    }
    builder.set("e", E);
    builder.set("pi", PI);
    irregular(builder);
}

fn to_int<'v>(x: Value<'v>, round: fn(f64) -> f64, heap: Heap<'v>) -> starlark::Result<Value<'v>> {
    if x.get_type() == "int" {
        return Ok(x);
    }
    let float = round(UnpackFloat::unpack_param(x)?.0);
    let int: BigInt = format!("{float:.0}")
        .parse()
        .map_err(|_| fault(format!("cannot convert {float} to an integer")))?;
    Ok(heap.alloc(int))
}

#[starlark_module]
fn irregular(builder: &mut GlobalsBuilder) {
    fn ceil<'v>(x: Value<'v>, heap: Heap<'v>) -> starlark::Result<Value<'v>> {
        to_int(x, f64::ceil, heap)
    }

    fn floor<'v>(x: Value<'v>, heap: Heap<'v>) -> starlark::Result<Value<'v>> {
        to_int(x, f64::floor, heap)
    }

    fn log(x: UnpackFloat, base: Option<UnpackFloat>) -> starlark::Result<f64> {
        match base.map(|base| base.0) {
            Some(1.0) => Err(fault("log: division by zero, since the base is 1")),
            base => Ok(libm::log(x.0) / base.map_or(1.0, libm::log)),
        }
    }
}
