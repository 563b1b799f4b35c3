//! `encoding/yaml.star`. What `dumps` writes ends inside resources, so it is go-yaml v2's text, byte for byte.

use std::cmp::Ordering;
use std::sync::LazyLock;

use krm_gocompat::{Regex, whole_regex};
use krm_sdk::yaml::{Kind, Node, NodeRef, Stream, Style};
use starlark::environment::GlobalsBuilder;
use starlark::starlark_module;
use starlark::values::{Heap, Value};

use super::Time;
use crate::fault;
use crate::values::{Originals, to_node};

const WIDTH: usize = 80;
const MAX_SIMPLE_KEY: usize = 128;

#[starlark_module]
pub(super) fn members(builder: &mut GlobalsBuilder) {
    fn loads<'v>(source: &str, heap: Heap<'v>) -> starlark::Result<Value<'v>> {
        let loaded = Stream::parse(source)
            .and_then(|stream| Originals::load(stream.documents()[0].root(), heap));
        loaded.map_err(|error| fault(format!("yaml.loads: {error}")))
    }

    fn dumps<'v>(source: Value<'v>, heap: Heap<'v>) -> starlark::Result<String> {
        let node = to_node(source, heap).map_err(|error| fault(format!("yaml.dumps: {error}")))?;
        let mut dumper = Dumper::default();
        let indent = if node.view().text().is_some() { 2 } else { 0 };
        dumper.value(node.view(), indent);
        dumper.start_line(0);
        Ok(dumper.out)
    }
}

#[derive(Default)]
struct Dumper {
    out: String,
    column: usize,
}

impl Dumper {
    fn push(&mut self, text: &str) {
        self.out += text;
        self.column = match text.rsplit_once('\n') {
            Some((_, line)) => line.chars().count(),
            None => self.column + text.chars().count(),
        };
    }

    fn start_line(&mut self, indent: usize) {
        self.push(if self.column > 0 { "\n" } else { "" });
        self.push(&" ".repeat(indent));
    }

    /// Writes from the cursor. Any further line starts at `indent`.
    fn value(&mut self, node: NodeRef<'_>, indent: usize) {
        match node.text() {
            Some(text) => self.scalar(node, text, Some(indent)),
            None if node.is_empty() => self.push(if node.is_mapping() { "{}" } else { "[]" }),
            None => {
                let pairs = sorted_pairs(node).into_iter();
                let pairs = pairs.map(|(key, value)| (Some(key), value));
                let items = node.items().map(|item| (None, item));
                for (position, (key, value)) in pairs.chain(items).enumerate() {
                    if position > 0 {
                        self.start_line(indent);
                    }
                    self.entry(key, value, indent);
                }
            }
        }
    }

    fn entry(&mut self, key: Option<NodeRef<'_>>, value: NodeRef<'_>, indent: usize) {
        match key.and_then(|key| Some((key, key.text()?))) {
            None => self.push("- "),
            Some((key, text)) if text.len() > MAX_SIMPLE_KEY || text.contains('\n') => {
                self.push("? ");
                self.value(key, indent + 2);
                self.start_line(indent);
                self.push(": ");
            }
            Some((key, text)) => {
                self.scalar(key, text, None);
                self.push(":");
                if !value.is_empty() {
                    let indent = if value.is_mapping() {
                        indent + 2
                    } else {
                        indent
                    };
                    self.start_line(indent);
                    return self.value(value, indent);
                }
                self.push(" ");
            }
        }
        self.value(value, indent + 2);
    }

    /// Without an `indent` it is a key, and stays on its line.
    fn scalar(&mut self, node: NodeRef<'_>, text: &str, indent: Option<usize>) {
        if node.kind() != Kind::String || node.style() == Some(Style::Plain) {
            return self.push(text);
        }
        let has_special = !text.chars().all(|c| c == '\n' || is_printable(c));
        if let Some(indent) = indent.filter(|_| {
            text.contains('\n') && !has_special && !text.contains(" \n") && !text.ends_with(' ')
        }) {
            self.literal(text, indent);
        } else if has_special
            || text.contains('\n')
            || reads_as_another_type(text)
            || text == "<<" && indent.is_none()
        {
            self.folded(text, "\"", indent, escaped);
        } else if fits_plain(text) {
            self.folded(text, "", indent, String::from);
        } else {
            self.folded(text, "'", indent, |c| {
                if c == '\'' { "''".to_owned() } else { c.into() }
            });
        }
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.push(if text.starts_with([' ', '\n']) {
            "|2"
        } else {
            "|"
        });
        self.push(match text.strip_suffix('\n') {
            None => "-\n",
            Some(body) if body.is_empty() || body.ends_with('\n') => "+\n",
            Some(_) => "\n",
        });
        for line in text.split_inclusive('\n') {
            self.start_line(if line == "\n" { 0 } else { indent });
            self.push(line);
        }
    }

    fn folded(
        &mut self,
        text: &str,
        quote: &str,
        indent: Option<usize>,
        spell: fn(char) -> String,
    ) {
        self.push(quote);
        for (at, c) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
            let starts_spaces =
                c == ' ' && !before.is_empty() && !before.ends_with(' ') && !after.is_empty();
            match indent.filter(|_| {
                starts_spaces && self.column > WIDTH && (quote == "\"" || !after.starts_with(' '))
            }) {
                Some(indent) => {
                    self.start_line(indent);
                    self.push(if after.starts_with(' ') { "\\" } else { "" });
                }
                None => self.push(&spell(c)),
            }
        }
        self.push(quote);
    }
}

fn is_printable(c: char) -> bool {
    matches!(c, ' '..='~' | '\u{a0}'..='\u{fffd}')
        && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

fn escaped(c: char) -> String {
    match "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}"
        .chars()
        .zip("0abtnvfre\"\\NLP".chars())
        .find(|(own, _)| *own == c)
    {
        Some((_, letter)) => format!("\\{letter}"),
        None if is_printable(c) => c.into(),
        None if c <= '\u{ff}' => format!("\\x{:02X}", c as u32),
        None if c <= '\u{ffff}' => format!("\\u{:04X}", c as u32),
        None => format!("\\U{:08X}", c as u32),
    }
}

fn reads_as_another_type(text: &str) -> bool {
    static BASE_60: LazyLock<Option<Regex>> =
        LazyLock::new(|| whole_regex(r"[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?").ok());
    Kind::of_plain(text) != Kind::String
        || Node::plain(text).view().as_yaml_1_1_bool().is_some()
        || Time::from_yaml(text).is_some()
        || text.contains(':') && BASE_60.as_ref().is_some_and(|regex| regex.is_match(text))
}

fn fits_plain(text: &str) -> bool {
    let starts_badly = text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || ["---", "...", "- ", "? "]
            .iter()
            .any(|start| text.starts_with(start));
    !(starts_badly
        || matches!(text, "-" | "?")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #"))
}

/// Go's order is not quite transitive, which Rust's sorts may answer with a panic.
fn sorted_pairs(mapping: NodeRef<'_>) -> Vec<(NodeRef<'_>, NodeRef<'_>)> {
    let mut sorted: Vec<(NodeRef<'_>, NodeRef<'_>)> = Vec::new();
    for (key, value) in mapping.pairs() {
        let place = sorted.partition_point(|(other, _)| compare_keys(*other, key).is_le());
        sorted.insert(place, (key, value));
    }
    sorted
}

fn compare_keys(a: NodeRef<'_>, b: NodeRef<'_>) -> Ordering {
    let number = |key: NodeRef<'_>| key.as_f64().or(key.as_bool().map(f64::from));
    match (number(a), number(b), a.as_str(), b.as_str()) {
        (Some(a), Some(b), ..) => a.total_cmp(&b),
        (.., Some(a), Some(b)) => compare_naturally(a, b),
        (a_number, b_number, a, b) => {
            (a_number.is_none(), a.is_some()).cmp(&(b_number.is_none(), b.is_some()))
        }
    }
}

fn compare_naturally(a: &str, b: &str) -> Ordering {
    let Some(((at, x), y)) = a.char_indices().zip(b.chars()).find(|((_, x), y)| x != y) else {
        return a.len().cmp(&b.len());
    };
    if x.is_alphabetic() || y.is_alphabetic() {
        return (x.is_alphabetic(), x).cmp(&(y.is_alphabetic(), y));
    }
    // A zero inside a number is no leading zero.
    let is_inside_number = (x == '0' || y == '0')
        && a[..at]
            .chars()
            .rev()
            .take_while(char::is_ascii_digit)
            .any(|c| c != '0');
    let run = |text: &str| {
        let (mut value, mut length) = (u64::from(is_inside_number), 0);
        for digit in text[at..].chars().map_while(|c| c.to_digit(10)) {
            value = value.saturating_mul(10).saturating_add(digit.into());
            length += 1;
        }
        (value, length)
    };
    (run(a), x).cmp(&(run(b), y))
}
