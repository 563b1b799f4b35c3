//! `str` and `repr` as Go has them. The crate's lose the digits of floats, and escape all that is not ASCII.

use starlark::values::bytes::StarlarkBytes;
use starlark::values::dict::DictRef;
use starlark::values::float::StarlarkFloat;
use starlark::values::{Heap, Value, ValueLike};

use crate::bounds::{MAX_NESTING, MAX_TEXT};
use crate::fault;

pub(super) fn to_str<'v>(value: Value<'v>, heap: Heap<'v>) -> starlark::Result<String> {
    match (value.unpack_str(), value.downcast_ref::<StarlarkBytes>()) {
        (Some(text), _) => Ok(text.to_owned()),
        (_, Some(bytes)) => Ok(String::from_utf8_lossy(bytes.as_bytes()).into_owned()),
        _ => to_repr(value, heap),
    }
}

pub(super) fn to_repr<'v>(value: Value<'v>, heap: Heap<'v>) -> starlark::Result<String> {
    let mut printer = Printer {
        out: String::new(),
        open: Vec::new(),
        heap,
    };
    printer.value(value).map(|()| printer.out)
}

pub(crate) fn float_to_str(value: f64) -> String {
    match krm_gocompat::format_float(value) {
        _ if value.is_nan() => "nan".to_owned(),
        _ if value.is_infinite() => if value < 0.0 { "-inf" } else { "+inf" }.to_owned(),
        text if text.contains(['.', 'e']) => text,
        whole => whole + ".0",
    }
}

struct Printer<'v> {
    out: String,
    open: Vec<Value<'v>>,
    heap: Heap<'v>,
}

impl<'v> Printer<'v> {
    fn value(&mut self, value: Value<'v>) -> starlark::Result<()> {
        if self.out.len() > MAX_TEXT || self.open.len() > MAX_NESTING {
            return Err(fault(format!(
                "the value is too large to print: over 256 MiB, or nested over {MAX_NESTING} deep"
            )));
        }
        let (opening, closing) = match value.get_type() {
            "list" => ("[", "]"),
            "dict" => ("{", "}"),
            "set" => ("set([", "])"),
            "tuple" => ("(", if value.length()? == 1 { ",)" } else { ")" }),
            _ => {
                self.out += &match (value.unpack_str(), value.downcast_ref::<StarlarkFloat>()) {
                    (Some(text), _) => krm_gocompat::quote(text),
                    (_, Some(float)) => float_to_str(float.0),
                    _ => value.to_repr(),
                };
                return Ok(());
            }
        };
        self.out += opening;
        if opening != "(" && self.open.iter().any(|outer| outer.ptr_eq(value)) {
            self.out += "...";
        } else {
            self.open.push(value);
            self.entries(value)?;
            self.open.pop();
        }
        self.out += closing;
        Ok(())
    }

    fn entries(&mut self, collection: Value<'v>) -> starlark::Result<()> {
        let entries: Vec<_> = match DictRef::from_value(collection) {
            Some(dict) => dict.iter().map(|(key, value)| (Some(key), value)).collect(),
            None => collection
                .iterate(self.heap)?
                .map(|element| (None, element))
                .collect(),
        };
        for (position, (key, value)) in entries.into_iter().enumerate() {
            self.out += if position > 0 { ", " } else { "" };
            if let Some(key) = key {
                self.value(key)?;
                self.out += ": ";
            }
            self.value(value)?;
        }
        Ok(())
    }
}
