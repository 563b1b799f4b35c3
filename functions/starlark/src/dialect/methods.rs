//! The methods of strings, lists, dicts and sets that differ from Go's.

#![expect(
    unsafe_code,
    reason = "the interpreter's derives implement its unsafe traits"
)]

use allocative::Allocative;
use derive_more::Display;
use starlark::any::ProvidesStaticType;
use starlark::eval::{Arguments, Evaluator};
use starlark::values::dict::DictRef;
use starlark::values::list::AllocList;
use starlark::values::{Heap, NoSerialize, StarlarkValue, Trace, Value, starlark_value};

use super::interpolate;
use crate::fault;

pub(super) const OVERRIDDEN: [&str; 14] = [
    "codepoint_ords",
    "codepoints",
    "elem_ords",
    "elems",
    "format",
    "lstrip",
    "replace",
    "rstrip",
    "splitlines",
    "strip",
    "pop",
    "setdefault",
    "union",
    "update",
];

pub(super) fn is_overridden(value: Value<'_>, name: &str) -> bool {
    match (value.get_type(), name) {
        ("list" | "set", "pop") | ("dict", "setdefault") | ("set", "union" | "update") => true,
        (_, "pop" | "setdefault" | "union" | "update") => false,
        (kind, _) => kind == "string" && OVERRIDDEN.contains(&name),
    }
}

pub(super) fn attribute<'v>(
    receiver: Value<'v>,
    name: &str,
    heap: Heap<'v>,
) -> starlark::Result<Value<'v>> {
    match OVERRIDDEN.into_iter().find(|own| *own == name) {
        Some(name) if is_overridden(receiver, name) => {
            Ok(heap.alloc_complex_no_freeze(Method { receiver, name }))
        }
        _ => receiver.get_attr_error(name, heap),
    }
}

#[derive(Debug, Display, Allocative, NoSerialize, ProvidesStaticType, Trace)]
#[display("<built-in method {name} of {} value>", receiver.get_type())]
struct Method<'v> {
    receiver: Value<'v>,
    #[allocative(skip)]
    #[trace(static)]
    name: &'static str,
}

#[starlark_value(type = "function")]
impl<'v> StarlarkValue<'v> for Method<'v> {
    fn name_for_call_stack(&self, _: Value<'v>) -> String {
        format!("{}{}", super::HIDDEN, self.name)
    }

    fn invoke(
        &self,
        _: Value<'v>,
        arguments: &Arguments<'v, '_>,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let heap = eval.heap();
        let positional: Vec<Value<'v>> = arguments.positions(heap)?.collect();
        let text = self.receiver.unpack_str();
        if let (Some(text), "format") = (text, self.name) {
            let named = arguments.names_map()?;
            return Ok(heap.alloc(interpolate::format(text, &positional, &named, heap)?));
        }
        arguments.no_named_args()?;
        match text {
            Some(text) => self.of_string(text, &positional, eval),
            None => self.of_collection(&positional, eval),
        }
    }
}

impl<'v> Method<'v> {
    fn of_string(
        &self,
        text: &str,
        arguments: &[Value<'v>],
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let heap = eval.heap();
        Ok(match (self.name, arguments) {
            ("codepoints" | "elems", []) => heap.alloc(AllocList(text.chars())),
            ("codepoint_ords", []) => heap.alloc(AllocList(text.chars().map(u32::from))),
            ("elem_ords", []) => heap.alloc(AllocList(text.bytes().map(u32::from))),
            ("codepoint_ords" | "elem_ords", _) => {
                return Err(fault(format!("{} takes no arguments", self.name)));
            }
            ("splitlines", [keeps_ends]) if keeps_ends.to_bool() => {
                heap.alloc(AllocList(text.split_inclusive('\n')))
            }
            ("splitlines", [] | [_]) => heap.alloc(AllocList(text.split_terminator('\n'))),
            ("lstrip" | "rstrip" | "strip", [chars]) if chars.unpack_str() == Some("") => {
                self.real(self.name, &[], eval)?
            }
            ("replace", [old, new, count]) if count.unpack_i32().is_some_and(i32::is_negative) => {
                self.real("replace", &[*old, *new], eval)?
            }
            _ => self.real(self.name, arguments, eval)?,
        })
    }

    fn of_collection(
        &self,
        arguments: &[Value<'v>],
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let (receiver, heap) = (self.receiver, eval.heap());
        match (receiver.get_type(), self.name, arguments) {
            ("list", "pop", [index])
                if let Some(back) = index.unpack_i32().filter(|index| index.is_negative()) =>
            {
                let from_start = Some(receiver.length()? + back).filter(|index| *index >= 0);
                self.real("pop", &[heap.alloc(from_start.unwrap_or(back))], eval)
            }
            ("set", "pop", []) => {
                let first = receiver
                    .iterate(heap)?
                    .next()
                    .ok_or_else(|| fault("pop: the set is empty"))?;
                self.real("remove", &[first], eval).map(|_| first)
            }
            ("set", "union", others) => {
                let union = self.real("union", &[heap.alloc(AllocList::EMPTY)], eval)?;
                let update = union.get_attr_error("update", heap)?;
                for other in others {
                    eval.eval_function(update, &[*other], &[])?;
                }
                Ok(union)
            }
            ("set", "update", others) => others.iter().try_fold(Value::new_none(), |_, other| {
                self.real("update", &[*other], eval)
            }),
            // A present key changes nothing, so it is allowed in a loop over the dict.
            ("dict", "setdefault", [key] | [key, _]) => {
                let present =
                    DictRef::from_value(receiver).map_or(Ok(None), |dict| dict.get(*key))?;
                present.map_or_else(|| self.real("setdefault", arguments, eval), Ok)
            }
            _ => self.real(self.name, arguments, eval),
        }
    }

    /// Calls the crate's own method.
    fn real(
        &self,
        name: &str,
        arguments: &[Value<'v>],
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> starlark::Result<Value<'v>> {
        let method = self.receiver.get_attr_error(name, eval.heap())?;
        eval.eval_function(method, arguments, &[])
    }
}
