//! `encoding/csv.star`. The `csv` crate never refuses a stray quote, and cannot trim before one.

use starlark::environment::GlobalsBuilder;
use starlark::starlark_module;
use starlark::values::Value;
use starlark::values::ValueLike;
use starlark::values::float::StarlarkFloat;

use crate::bounds::MAX_NESTING;
use crate::fault;
use crate::values::sequence;

#[starlark_module]
pub(super) fn members(builder: &mut GlobalsBuilder) {
    fn read_all(
        source: &str,
        #[starlark(default = ",")] comma: &str,
        #[starlark(default = "")] comment: &str,
        #[starlark(default = false)] lazy_quotes: bool,
        #[starlark(default = false)] trim_leading_space: bool,
        #[starlark(default = 0)] fields_per_record: i32,
        #[starlark(default = 0)] skip: i32,
    ) -> starlark::Result<Vec<Vec<String>>> {
        let comment = if comment.is_empty() {
            None
        } else {
            Some(separator("comment", comment)?)
        };
        let source = source.replace("\r\n", "\n").replace('\r', "\n");
        let mut reader = Reader {
            rest: &source,
            comma: separator("comma", comma)?,
            lazy_quotes,
            trim_leading_space,
        };
        let mut records: Vec<Vec<String>> = Vec::new();
        while let Some(first) = reader.rest.chars().next() {
            if first == '\n' || Some(first) == comment {
                reader.rest = reader.rest.split_once('\n').map_or("", |(_, rest)| rest);
                continue;
            }
            let start = source.len() - reader.rest.len();
            let fail = |reason: &str| {
                fault(format!(
                    "csv: record on line {}: {reason}",
                    source[..start].matches('\n').count() + 1
                ))
            };
            let record = reader.record().map_err(fail)?;
            let width = if fields_per_record == 0 {
                records.first().map(Vec::len)
            } else {
                fields_per_record.try_into().ok()
            };
            if let Some(width) = width.filter(|&width| width != record.len()) {
                return Err(fail(&format!(
                    "wrong number of fields: expected {width}, found {}",
                    record.len()
                )));
            }
            records.push(record);
        }
        Ok(records.into_iter().skip(skip.max(0) as usize).collect())
    }

    fn write_all<'v>(
        source: Value<'v>,
        #[starlark(default = ",")] comma: &str,
    ) -> starlark::Result<String> {
        let separator = separator("comma", comma)?;
        let listed = |value: Value<'v>| {
            sequence(value).ok_or_else(|| {
                fault(format!(
                    "csv.write_all: expected a list, got {}",
                    value.get_type()
                ))
            })
        };
        let quoted = |cell: String| {
            let needs_quotes = cell.contains([separator, '"', '\r', '\n'])
                || cell.starts_with(char::is_whitespace)
                || cell == r"\.";
            if needs_quotes {
                format!("\"{}\"", cell.replace('"', "\"\""))
            } else {
                cell
            }
        };
        let line = |row| {
            let cells = listed(row)?
                .into_iter()
                .map(|value| cell(value, 0).map(quoted));
            Ok(cells.collect::<starlark::Result<Vec<_>>>()?.join(comma) + "\n")
        };
        listed(source)?.into_iter().map(line).collect()
    }
}

fn separator(name: &str, text: &str) -> starlark::Result<char> {
    let valid = text
        .parse()
        .ok()
        .filter(|c: &char| c.is_ascii() && !matches!(c, '"' | '\r' | '\n' | '\0'));
    valid.ok_or_else(|| {
        fault(format!(
            "csv: `{name}` must be one ASCII character, and no quote or line break"
        ))
    })
}

/// A value as Go's `%v` shows it.
fn cell(value: Value<'_>, depth: usize) -> starlark::Result<String> {
    Ok(match value.get_type() {
        _ if depth > MAX_NESTING => {
            return Err(fault(
                "csv.write_all: a cell has a cycle, or is nested too deep",
            ));
        }
        _ if let Some(float) = value.downcast_ref::<StarlarkFloat>() => {
            krm_gocompat::format_float(float.0)
        }
        _ if let Some(elements) = sequence(value) => {
            let cells = elements.into_iter().map(|element| cell(element, depth + 1));
            format!(
                "[{}]",
                cells.collect::<starlark::Result<Vec<_>>>()?.join(" ")
            )
        }
        "NoneType" => "<nil>".to_owned(),
        "bool" => value.to_bool().to_string(),
        "string" | "int" | "time.time" => value.to_str(),
        other => {
            return Err(fault(format!(
                "csv.write_all: a cell cannot be of type {other}"
            )));
        }
    })
}

struct Reader<'a> {
    rest: &'a str,
    comma: char,
    lazy_quotes: bool,
    trim_leading_space: bool,
}

impl Reader<'_> {
    fn record(&mut self) -> Result<Vec<String>, &'static str> {
        let mut fields = vec![self.field()?];
        while self.take(self.comma) {
            fields.push(self.field()?);
        }
        Ok(fields)
    }

    fn take(&mut self, c: char) -> bool {
        self.rest
            .strip_prefix(c)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn field(&mut self) -> Result<String, &'static str> {
        if self.trim_leading_space {
            self.rest = self
                .rest
                .trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
        }
        if !self.take('"') {
            let end = self.rest.find([self.comma, '\n']);
            let (field, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
            self.rest = rest;
            return if field.contains('"') && !self.lazy_quotes {
                Err("bare \" in a field without quotes")
            } else {
                Ok(field.to_owned())
            };
        }
        let mut field = String::new();
        while let Some((text, rest)) = self.rest.split_once('"') {
            (field, self.rest) = (field + text, rest);
            if rest.is_empty() || rest.starts_with([self.comma, '\n']) {
                return Ok(field);
            } else if !self.take('"') && !self.lazy_quotes {
                return Err("extraneous \" in a quoted field");
            }
            field.push('"');
        }
        if self.lazy_quotes {
            Ok(field + std::mem::take(&mut self.rest))
        } else {
            Err("a quoted field is not closed")
        }
    }
}
