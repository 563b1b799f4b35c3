//! `format` and `formatlist`.

use num_bigint::BigUint;
use unicode_segmentation::UnicodeSegmentation;

use super::collections::has_open_length;
use super::json;
use super::signature::{Param::*, *};
use crate::limits::BYTES_PER_STEP;
use crate::{Number, Type, Value};

pub(super) const TABLE: &[Function] = &[
    function("format", &[Str, Nullable], STRING, |a| format(a, &a[1..])).at_least(1),
    function("formatlist", &[Str, Raw], STRINGS, formatlist).at_least(1),
];

fn formatlist(args: &Args) -> Outcome {
    let mut lengths = args
        .iter()
        .enumerate()
        .filter_map(|(at, value)| Some((at, value.items()?.len())));
    let length = lengths.next().map_or(1, |(_, length)| length);
    if let Some((at, _)) = lengths.find(|(_, other)| *other != length) {
        return Err(unfit(at, "all lists must be equally long"));
    }
    if args.iter().any(has_open_length) {
        return Ok(Value::unknown(list_of(Type::String)));
    }
    let rows = (0..length).map(|row| {
        let values = args[1..]
            .iter()
            .map(|value| value.items().map_or(value, |items| &items[row]).clone());
        let values: Vec<Value> = values.collect();
        if values.iter().all(Value::is_wholly_known) {
            format(args, &values)
        } else {
            args.spend(values.len())
                .map(|()| Value::not_null(Type::String))
        }
    });
    Ok(Value::list(Type::String, gather(rows)?))
}

fn format(args: &Args, values: &[Value]) -> Outcome {
    let (mut template, mut out, mut next, mut used) = (args.text(0), String::new(), 0, 0);
    // The template is read for each row, and a value for each verb, even if they give no text.
    args.spend(values.len() + template.len() / BYTES_PER_STEP)?;
    while let Some((before, after)) = template.split_once('%') {
        append(&mut out, before)?;
        template = after;
        if skip(&mut template, '%') {
            out.push('%');
            continue;
        }
        let verb =
            Verb::read(&mut template).ok_or_else(|| unfit(0, "a verb is unknown or malformed"))?;
        check_size(verb.width)?;
        let at = verb.index.unwrap_or(next);
        let value = values
            .get(at)
            .ok_or_else(|| failed("there are too few arguments for the verbs"))?;
        let is_number = matches!(value, Value::Number(_));
        args.spend(1 + value.weight() / if is_number { 4 } else { BYTES_PER_STEP })?;
        append(&mut out, &verb.apply(value, at + 1)?)?;
        next = at + 1;
        used = used.max(next);
    }
    if used < values.len() {
        return Err(unfit(used + 1, "no verb uses it"));
    }
    append(&mut out, template)?;
    Ok(out.into())
}

fn skip(text: &mut &str, c: char) -> bool {
    text.strip_prefix(c).map(|rest| *text = rest).is_some()
}

fn read_count(text: &mut &str) -> usize {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    digits.bytes().fold(0, |count: usize, digit| {
        count
            .saturating_mul(10)
            .saturating_add((digit - b'0').into())
    })
}

struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    index: Option<usize>,
    letter: char,
}

impl<'a> Verb<'a> {
    fn read(text: &mut &'a str) -> Option<Self> {
        let flags;
        (flags, *text) = text.split_at(text.find(|c| !"0#-+ ".contains(c))?);
        let width = read_count(text);
        let precision = skip(text, '.').then(|| read_count(text));
        let mut index = None;
        if skip(text, '[') {
            let number = read_count(text);
            index = Some(number.checked_sub(1).filter(|_| skip(text, ']'))?);
        }
        let letter = text
            .chars()
            .next()
            .filter(|&c| "vtsqdboxXfeEgG".contains(c) && skip(text, c))?;
        Some(Self {
            flags,
            width,
            precision,
            index,
            letter,
        })
    }

    fn apply(&self, value: &Value, at: usize) -> Outcome<String> {
        let ty = match self.letter {
            'v' => Type::Any,
            _ if value.is_null() => return Err(unfit(at, "only %v can format null")),
            't' => Type::Bool,
            's' | 'q' => Type::String,
            _ => Type::Number,
        };
        let value = value.convert(&ty).map_err(|reason| unfit(at, reason))?;
        let text = match (self.letter, &value) {
            ('v', _) if self.flags.contains('#') => json::encode(&value)?,
            ('v', Value::String(text)) => text.to_string(),
            ('v', Value::Number(number)) if number.is_finite() => [
                if number.signum() < 0 { "-" } else { "" },
                &Decimal::general(number, None),
            ]
            .concat(),
            ('v', Value::Number(number)) => number.to_string(),
            ('t', Value::Bool(truth)) => return Ok(truth.to_string()),
            (_, Value::String(text)) => {
                // As in Terraform, a precision of 0 is none.
                let end = self
                    .precision
                    .filter(|count| *count > 0)
                    .and_then(|count| text.grapheme_indices(true).nth(count));
                let text = &text[..end.map_or(text.len(), |(end, _)| end)];
                if self.letter == 'q' {
                    json::encode(&text.into())?
                } else {
                    text.to_owned()
                }
            }
            (_, Value::Number(number)) => return self.number(number, at),
            _ => json::encode(&value)?,
        };
        let missing = self.width - text.graphemes(true).take(self.width).count();
        let padding = if self.flags.contains('0') { "0" } else { " " }.repeat(missing);
        Ok(if self.flags.contains('-') {
            text + &padding
        } else {
            padding + &text
        })
    }

    fn number(&self, number: &Number, at: usize) -> Outcome<String> {
        check_size(self.precision.unwrap_or(0))?;
        let has = |flag| self.flags.contains(flag);
        let signs = [
            (number.signum() < 0, "-"),
            (has('+'), "+"),
            (has(' '), " "),
            (!number.is_finite(), "+"),
        ];
        let sign = signs
            .iter()
            .find(|(applies, _)| *applies)
            .map_or("", |(_, sign)| sign);
        let (mut prefix, mut takes_zeros) = ("", has('0') && number.is_finite());
        let places = self.precision.unwrap_or(6);
        let mut digits = match self.letter {
            'f' | 'e' | 'E' | 'g' | 'G' if !number.is_finite() => "Inf".to_owned(),
            'f' => {
                let exact = Decimal::exact(number);
                let kept = exact.point + places as i64;
                exact.rounded(kept).fixed(places)
            }
            'e' | 'E' => Decimal::exact(number)
                .rounded(places as i64 + 1)
                .scientific(places),
            'g' | 'G' => Decimal::general(number, self.precision),
            _ => {
                let integer = number
                    .to_integer()
                    .ok_or_else(|| unfit(at, "a whole number is required"))?;
                let (radix, mark) = match self.letter {
                    'b' => (2, "0b"),
                    'o' => (8, "0"),
                    'x' => (16, "0x"),
                    'X' => (16, "0X"),
                    _ => (10, ""),
                };
                if self.precision == Some(0) && number.signum() == 0 {
                    return Ok(String::new());
                }
                prefix = if has('#') { mark } else { "" };
                takes_zeros &= self.precision.is_none() && !has('-');
                let digits = integer.magnitude().to_str_radix(radix);
                "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())) + &digits
            }
        };
        if self.letter.is_ascii_uppercase() && number.is_finite() {
            digits.make_ascii_uppercase();
        }
        let padding = if takes_zeros { "0" } else { " " }.repeat(
            self.width
                .saturating_sub(sign.len() + prefix.len() + digits.len()),
        );
        Ok(match (takes_zeros, has('-')) {
            (true, _) => [sign, prefix, &padding, &digits],
            (_, true) => [sign, prefix, &digits, &padding],
            _ => [&padding, sign, prefix, &digits],
        }
        .concat())
    }
}

/// A magnitude: digits with no zeros at either end, and how many of them stand before the point.
struct Decimal {
    digits: Vec<u8>,
    point: i64,
}

impl Decimal {
    fn new(mut digits: Vec<u8>, point: i64) -> Self {
        while digits.pop_if(|digit| *digit == b'0').is_some() {}
        Self {
            point: if digits.is_empty() { 1 } else { point },
            digits,
        }
    }

    fn exact(number: &Number) -> Self {
        let (numerator, denominator) = number.to_ratio().unwrap_or_default();
        // The denominator is a power of two, so as many fives make it one of ten.
        let places = denominator.trailing_zeros().unwrap_or(0);
        let digits = (numerator.magnitude() * BigUint::from(5_u8).pow(places as u32)).to_string();
        let point = digits.len() as i64 - places as i64;
        Self::new(digits.into_bytes(), point)
    }

    fn rounded(mut self, kept: i64) -> Self {
        let Ok(kept) = usize::try_from(kept) else {
            return Self::new(Vec::new(), 0);
        };
        let cut = self.digits.split_off(kept.min(self.digits.len()));
        let is_odd = self.digits.last().is_some_and(|digit| digit % 2 == 1);
        if cut.as_slice() > b"5".as_slice() || cut == b"5" && is_odd {
            while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => return Self::new(vec![b'1'], self.point + 1),
            }
        }
        Self::new(self.digits, self.point)
    }

    fn fixed(&self, places: usize) -> String {
        let digit = |at: i64| {
            usize::try_from(at)
                .ok()
                .and_then(|at| self.digits.get(at))
                .map_or('0', |&own| own.into())
        };
        let whole = ((self.point - 1).min(0)..self.point).map(digit);
        whole
            .chain((places > 0).then_some('.'))
            .chain((self.point..).take(places).map(digit))
            .collect()
    }

    fn scientific(self, places: usize) -> String {
        let exponent = self.point - 1;
        format!("{}e{exponent:+03}", Self { point: 1, ..self }.fixed(places))
    }

    fn general(number: &Number, precision: Option<usize>) -> String {
        let limit = precision.unwrap_or(6).max(1) as i64;
        let decimal = if precision.is_some() {
            Self::exact(number).rounded(limit)
        } else {
            let (digits, first) = number.shortest_digits().unwrap_or_default();
            Self::new(digits.into_bytes(), first + 1)
        };
        let count = decimal.digits.len();
        if (-4..limit).contains(&(decimal.point - 1)) {
            decimal.fixed((count as i64 - decimal.point).max(0) as usize)
        } else {
            decimal.scientific(count.saturating_sub(1))
        }
    }
}
