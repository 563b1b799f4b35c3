//! The built-ins: the crate's, with those replaced that differ from Go's.

#![expect(
    unsafe_code,
    reason = "the interpreter's derives implement its unsafe traits"
)]

use std::num::NonZeroI32;
use std::sync::LazyLock;

use krm_sdk::Context;
use starlark::any::ProvidesStaticType;
use starlark::environment::{Globals, GlobalsBuilder, LibraryExtension};
use starlark::eval::Evaluator;
use starlark::values::none::{NoneOr, NoneType};
use starlark::values::range::Range;
use starlark::values::tuple::UnpackTuple;
use starlark::values::{FrozenValue, Heap, Value};
use starlark::{ErrorKind, starlark_module};

use super::interpolate;
use super::methods::{self, OVERRIDDEN};
use super::text::{to_repr, to_str};
use crate::bounds::{MAX_MEMORY, OUT_OF_MEMORY};
use crate::fault;

static STANDARD: LazyLock<Globals> =
    LazyLock::new(|| Globals::extended_by(&[LibraryExtension::SetType]));

pub(crate) static GLOBALS: LazyLock<Globals> = LazyLock::new(|| {
    let mut builder = GlobalsBuilder::new();
    builder.frozen_heap().add_reference(STANDARD.heap());
    STANDARD
        .iter()
        .for_each(|(name, value)| builder.set(name, value));
    // The limit on steps ends a loop before this range does.
    let step = NonZeroI32::new(1).unwrap_or(NonZeroI32::MAX);
    builder.set("__krm_forever", Range::new(0, i32::MAX, step));
    builder.with(replaced).with(hidden).build()
});

fn find(globals: &Globals, name: &str) -> Option<FrozenValue> {
    globals
        .iter()
        .find(|(own, _)| *own == name)
        .map(|(_, value)| value)
}

pub(super) fn builtin(name: &str) -> Option<FrozenValue> {
    find(&GLOBALS, name)
}

/// Where `print` writes.
#[derive(ProvidesStaticType)]
pub(crate) struct Log(pub(crate) Context);

fn join<'v>(
    values: UnpackTuple<Value<'v>>,
    separator: &str,
    heap: Heap<'v>,
) -> starlark::Result<String> {
    let texts = values.into_iter().map(|value| to_str(value, heap));
    Ok(texts.collect::<Result<Vec<_>, _>>()?.join(separator))
}

#[starlark_module]
fn replaced(builder: &mut GlobalsBuilder) {
    fn print<'v>(
        #[starlark(args)] values: UnpackTuple<Value<'v>>,
        #[starlark(require = named, default = " ")] sep: &str,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<NoneType> {
        let line = join(values, sep, eval.heap())?;
        eval.extra
            .and_then(|extra| extra.downcast_ref::<Log>())
            .inspect(|log| log.0.log(line));
        Ok(NoneType)
    }

    fn fail<'v>(
        #[starlark(args)] values: UnpackTuple<Value<'v>>,
        #[starlark(require = named, default = " ")] sep: &str,
        heap: Heap<'v>,
    ) -> starlark::Result<NoneType> {
        Err(starlark::Error::new_kind(ErrorKind::Fail(
            anyhow::Error::msg(join(values, sep, heap)?),
        )))
    }

    fn str<'v>(
        #[starlark(require = pos)] value: Value<'v>,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        Ok(if value.unpack_str().is_some() {
            value
        } else {
            heap.alloc(to_str(value, heap)?)
        })
    }

    fn repr<'v>(
        #[starlark(require = pos)] value: Value<'v>,
        heap: Heap<'v>,
    ) -> starlark::Result<String> {
        to_repr(value, heap)
    }

    fn sorted<'v>(
        iterable: Value<'v>,
        #[starlark(default = NoneOr::None)] key: NoneOr<Value<'v>>,
        #[starlark(default = false)] reverse: bool,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let mut named = vec![("reverse", Value::new_bool(reverse))];
        named.extend(key.into_option().map(|key| ("key", key)));
        let sorted =
            find(&STANDARD, "sorted").ok_or_else(|| fault("the interpreter lacks `sorted`"))?;
        eval.eval_function(sorted.to_value(), &[iterable], &named)
    }

    fn getattr<'v>(
        #[starlark(require = pos)] value: Value<'v>,
        #[starlark(require = pos)] name: &str,
        #[starlark(require = pos)] default: Option<Value<'v>>,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        methods::attribute(value, name, heap).or_else(|error| default.ok_or(error))
    }

    fn hasattr<'v>(
        #[starlark(require = pos)] value: Value<'v>,
        #[starlark(require = pos)] name: &str,
        heap: Heap<'v>,
    ) -> starlark::Result<bool> {
        Ok(methods::is_overridden(value, name) || value.has_attr(name, heap))
    }

    fn dir<'v>(#[starlark(require = pos)] value: Value<'v>) -> starlark::Result<Vec<String>> {
        let mut names = value.dir_attr();
        let is_own = |name: &&str| methods::is_overridden(value, name);
        names.extend(OVERRIDDEN.into_iter().filter(is_own).map(str::to_owned));
        names.sort();
        names.dedup();
        Ok(names)
    }
}

#[starlark_module]
fn hidden(builder: &mut GlobalsBuilder) {
    fn __krm_attr<'v>(
        #[starlark(require = pos)] value: Value<'v>,
        #[starlark(require = pos)] name: &str,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        methods::attribute(value, name, heap)
    }

    fn __krm_percent<'v>(
        #[starlark(require = pos)] left: Value<'v>,
        #[starlark(require = pos)] right: Value<'v>,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        match left.unpack_str() {
            Some(format) => Ok(heap.alloc(interpolate::percent(format, right, heap)?)),
            None => left.percent(right, heap),
        }
    }

    // A repetition that the system cannot allocate would abort the process.
    fn __krm_times<'v>(
        #[starlark(require = pos)] left: Value<'v>,
        #[starlark(require = pos)] right: Value<'v>,
        heap: Heap<'v>,
    ) -> starlark::Result<Value<'v>> {
        let (count, repeated) = match (left.unpack_i32(), right.unpack_i32()) {
            (Some(count), None) => (count, right),
            (None, Some(count)) => (count, left),
            _ => return left.mul(right, heap),
        };
        let bytes = match repeated.get_type() {
            "string" | "bytes" => repeated.length()? as usize,
            "list" | "tuple" => repeated.length()? as usize * size_of::<Value<'_>>(),
            _ => 0,
        };
        if bytes.saturating_mul(count.max(0) as usize) > MAX_MEMORY {
            Err(fault(OUT_OF_MEMORY))
        } else {
            left.mul(right, heap)
        }
    }
}
