//! One Rego module: its repaired text, and the syntax tree of that text.

use std::collections::HashSet;

use regorus::Source;
use regorus::unstable::{self as ast, Parser};

use super::repairs::{
    heads, long_lines::LIMITS, negated_calls, parenthesis, plain_forms, several_bodies,
};
use super::{describe, tree};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    V0,
    V1,
}

pub(super) struct Module {
    pub(super) text: String,
    pub(super) tree: ast::Module,
}

impl Module {
    /// The repairs keep the number of every line.
    pub(super) fn parse(name: &str, text: &str, syntax: Syntax) -> Result<Self, String> {
        if text.len() > 1 << 20 {
            return Err("it is larger than the limit of 1 MiB".to_owned());
        }
        // `regorus` would take it for the end of the module, and drop the rules after it.
        if let Some((before, _)) = text.split_once('\0') {
            let line = before.split('\n').count();
            return Err(format!("line {line} of {name} has a NUL character"));
        }
        let mut text = several_bodies::repair(&parenthesis::repair(text));
        loop {
            let tree = parse(name, &text, syntax)?;
            if let Some(line) = several_bodies::line_without_head(&tree) {
                return Err(format!(
                    "line {line} of {name}: write the rule's head again before this body"
                ));
            }
            let repaired = heads::repair(&text, &tree, syntax)
                .or_else(|| plain_forms::repair(&text, &tree, syntax));
            match repaired.or_else(|| negated_calls::repair(&text, &tree)) {
                Some(repaired) => text = repaired,
                None => return Ok(Self { text, tree }),
            }
        }
    }

    /// As in `data.lib.images`.
    pub(super) fn package(&self) -> String {
        format!("data.{}", tree::path(&self.tree.package.refr).join("."))
    }

    /// The first part of each rule's name.
    pub(super) fn rule_names(&self) -> HashSet<&str> {
        let names = self
            .tree
            .policy
            .iter()
            .map(|rule| tree::path(tree::rule_name(rule)));
        names.filter_map(|name| name.first().copied()).collect()
    }
}

fn parse(name: &str, text: &str, syntax: Syntax) -> Result<ast::Module, String> {
    let (name, text) = (name.to_owned(), text.to_owned());
    let parsed =
        Source::from_contents_with_limits(name, text, LIMITS.max_file_bytes, LIMITS.max_lines)
            .and_then(|source| {
                let mut parser = Parser::new(&source)?;
                parser.set_max_col(LIMITS.max_col);
                if syntax == Syntax::V1 {
                    parser.enable_rego_v1()?;
                }
                parser.parse()
            });
    parsed.map_err(|error| describe(&error))
}
