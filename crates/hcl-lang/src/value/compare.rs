//! Equality, and the order of sets.

use std::fmt::Write;

use super::{Type, Value};

impl Value {
    /// The language's `==`, which converts nothing. `None` if that depends on an unknown.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            // Whatever their types, both may turn out null.
            (Self::Unknown(..), Self::Unknown(..)) => None,
            (unknown @ Self::Unknown(..), known) | (known, unknown @ Self::Unknown(..)) => {
                let differs = unknown.excludes(known)
                    || !known.is_null() && !may_be_same(&unknown.ty(), &known.ty());
                differs.then_some(false)
            }
            (Self::Null(_), other) | (other, Self::Null(_)) => Some(other.is_null()),
            _ if self.is_wholly_known() && other.is_wholly_known() => Some(self == other),
            _ if may_be_same(&self.ty(), &other.ty()) => self.equals_by_element(other),
            _ => Some(false),
        }
    }

    /// Compares two collections that hold unknowns, and whose types may be the same.
    fn equals_by_element(&self, other: &Self) -> Option<bool> {
        let has_open_type = |value: &Self| !value.is_wholly_known() && value.ty().is_open();
        if has_open_type(self) || has_open_type(other) || matches!(self, Self::Set(_)) {
            return None;
        }
        let have_same_keys = match self.entries().zip(other.entries()) {
            Some((own, others)) => own.keys().eq(others.keys()),
            None => self.length() == other.length(),
        };
        if !have_same_keys {
            return Some(false);
        }
        let pairs = self.children().zip(other.children());
        let mut answers = pairs.map(|(a, b)| a.equals(b));
        if self.entries().is_some() {
            answers.any(|equal| equal == Some(false)).then_some(false)
        } else {
            // In a sequence, the first pair that is not sure to be equal decides.
            answers.find(|equal| *equal != Some(true)).flatten()
        }
    }
}

fn may_be_same(a: &Type, b: &Type) -> bool {
    let is_alike = std::mem::discriminant(a) == std::mem::discriminant(b)
        && (!matches!(a, Type::Tuple(_) | Type::Object(_)) || a.has_layout_of(b));
    *a == Type::Any
        || *b == Type::Any
        || is_alike
            && a.parts()
                .iter()
                .zip(&b.parts())
                .all(|(a, b)| may_be_same(a, b))
}

pub(super) fn in_set_order(mut items: Vec<Value>) -> Vec<Value> {
    items.sort_by_cached_key(|item| {
        let (mut text, mut exact) = (String::new(), Vec::new());
        match item {
            Value::String(own) => text.push_str(own),
            Value::Bool(truth) => text.push(if *truth { 'T' } else { 'F' }),
            Value::Number(number) => exact.push(number.clone()),
            _ => encode(item, &mut text, &mut exact),
        }
        (item.is_null(), item.is_unknown(), text, exact)
    });
    items.dedup_by(|a, b| a.is_wholly_known() && b.is_wholly_known() && a.equals(b) == Some(true));
    items
}

/// cty's text for hashing, by which it also sorts. It rounds numbers, so they are kept too, to bring equal values together.
fn encode(value: &Value, out: &mut String, numbers: &mut Vec<super::Number>) {
    let brackets = match value {
        Value::Null(_) => return out.push('~'),
        Value::Unknown(..) => return out.push('?'),
        Value::Bool(truth) => return out.push(if *truth { 'T' } else { 'F' }),
        Value::String(text) => return out.push_str(&krm_gocompat::quote(text)),
        Value::Number(number) => {
            numbers.push(number.clone());
            let rounded = format!("{:.9e}", number.to_f64())
                .parse()
                .unwrap_or(f64::NAN);
            let is_plain = (1e-4..1e10).contains(&f64::abs(rounded));
            return out.push_str(&if is_plain {
                rounded.to_string()
            } else {
                krm_gocompat::format_float(rounded)
            });
        }
        Value::List(_) | Value::Set(_) => ['[', ']'],
        Value::Map(_) => ['{', '}'],
        Value::Tuple(_) | Value::Object(_) => ['<', '>'],
    };
    out.push(brackets[0]);
    for (key, child) in value.iterate().unwrap_or_default() {
        if let (Value::Map(_), Some(key)) = (value, key.as_str()) {
            _ = write!(out, "{}:", krm_gocompat::quote(key));
        }
        encode(&child, out, numbers);
        out.push(';');
    }
    out.push(brackets[1]);
}
