//! `sprintf`, which reads its format as Go does: a fault prints a marker, and never fails.

use super::sprintf_verbs::{Argument, Style};
use super::{Args, Outcome, Table};
use crate::error::Result;
use crate::limits::check_string;

const MAX_WIDTH: usize = 1_000_000;

pub(super) const TABLE: Table = &[("sprintf", "string, array -> string", sprintf)];

fn sprintf(args: &Args<'_>) -> Outcome {
    let arguments = args
        .array(1)?
        .iter()
        .map(Argument::of)
        .collect::<Result<Vec<_>>>()?;
    let mut printer = Printer {
        rest: args.text(0)?,
        arguments: &arguments,
        next: 0,
        is_reordered: false,
        has_bad_index: false,
        out: String::new(),
    };
    while let Some((text, rest)) = printer.rest.split_once('%') {
        printer.out.push_str(text);
        printer.rest = rest;
        printer.directive();
        check_string(printer.out.len())?;
    }
    printer.out.push_str(printer.rest);
    if !printer.is_reordered && printer.next < arguments.len() {
        for (position, extra) in arguments[printer.next..].iter().enumerate() {
            printer
                .out
                .push_str(if position == 0 { "%!(EXTRA " } else { ", " });
            printer.out.push_str(&extra.with_type(Style::default()));
            check_string(printer.out.len())?;
        }
        printer.out.push(')');
    }
    Ok(printer.out.into())
}

struct Printer<'a> {
    rest: &'a str,
    arguments: &'a [Argument<'a>],
    next: usize,
    is_reordered: bool,
    has_bad_index: bool,
    out: String,
}

impl Printer<'_> {
    fn take(&mut self, symbol: char) -> bool {
        let after = self.rest.strip_prefix(symbol);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    /// Prints what follows a `%`: flags, a width, a precision and a verb.
    fn directive(&mut self) {
        let after_flags = self.rest.trim_start_matches(['+', '-', '#', ' ', '0']);
        let mut style = Style::of_flags(&self.rest[..self.rest.len() - after_flags.len()]);
        (self.rest, self.has_bad_index) = (after_flags, false);
        self.index();
        if let Some(width) = self.size("%!(BADWIDTH)") {
            style.is_left_aligned |= width < 0;
            style.width = width.unsigned_abs() as usize;
        }
        if self.take('.') {
            self.index();
            let is_star = self.rest.starts_with('*');
            let precision = self.size("%!(BADPREC)").or((!is_star).then_some(0));
            style.precision = precision.and_then(|precision| usize::try_from(precision).ok());
        }
        self.index();
        let Some(verb) = self.rest.chars().next() else {
            return self.out.push_str("%!(NOVERB)");
        };
        self.rest = &self.rest[verb.len_utf8()..];
        let text = match self.arguments.get(self.next) {
            _ if verb == '%' => "%".to_owned(),
            _ if self.has_bad_index => format!("%!{verb}(BADINDEX)"),
            None => format!("%!{verb}(MISSING)"),
            Some(argument) => {
                self.next += 1;
                argument
                    .format(verb, style)
                    .unwrap_or_else(|| format!("%!{verb}({})", argument.with_type(style)))
            }
        };
        self.out.push_str(&text);
    }

    /// `[2]` makes the second argument the next one.
    fn index(&mut self) {
        if !self.take('[') {
            return;
        }
        self.is_reordered = true;
        let (digits, rest) = self.rest.split_once(']').unwrap_or(("", self.rest));
        self.rest = rest;
        match digits.parse::<usize>() {
            Ok(number) if (1..=self.arguments.len()).contains(&number) => self.next = number - 1,
            _ => self.has_bad_index = true,
        }
    }

    /// Digits, or a star that stands for the next argument.
    fn size(&mut self, marker: &str) -> Option<i64> {
        let is_in_range = |size: &i64| size.unsigned_abs() <= MAX_WIDTH as u64;
        if self.take('*') {
            let size = self
                .arguments
                .get(self.next)
                .and_then(Argument::as_i64)
                .filter(is_in_range);
            self.next = self.arguments.len().min(self.next + 1);
            if size.is_none() {
                self.out.push_str(marker);
            }
            return size;
        }
        let (digits, rest) = self
            .rest
            .split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        let size = digits.parse().ok().filter(is_in_range);
        // Go gives up on the whole format at a number that is too large.
        self.rest = if size.is_none() && !digits.is_empty() {
            ""
        } else {
            rest
        };
        size
    }
}
