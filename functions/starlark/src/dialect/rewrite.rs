//! From a script to the text that the crate parses, with the way back for errors.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use starlark::environment::Module;
use starlark::syntax::{AstModule, Dialect};

use super::globals::builtin;
use super::methods::OVERRIDDEN;
use super::reserved::hidden_name;
use super::tokens::{Kind, Token, string_opening, tokenize};
use crate::bounds::{MAX_CHAIN, MAX_NESTING};

const TAB_STOP: usize = 8;

pub(crate) struct Program {
    text: String,
    /// Where each token starts, here and in the script.
    offsets: Vec<(usize, usize)>,
    /// The built-ins that the script may bind anew, and may use until it does.
    rebound: BTreeSet<String>,
}

impl Program {
    /// An error has its offset in the script.
    pub(crate) fn rewrite(source: &str) -> Result<Self, (usize, String)> {
        let tokens = tokenize(source);
        check_depth(&tokens)?;
        let mut rewriter = Rewriter {
            source,
            tokens: &tokens,
            edits: vec![Edit::default(); tokens.len()],
        };
        rewriter.attributes();
        rewriter.reserved_names();
        let mut start = 0;
        for line in tokens.split(|token| token.kind == Kind::Newline) {
            rewriter.line(start..start + line.len());
            start += line.len() + 1;
        }
        Ok(rewriter.finish())
    }

    pub(crate) fn parse(&self, name: &str) -> starlark::Result<AstModule> {
        let dialect = Dialect {
            enable_top_level_stmt: true,
            enable_keyword_only_arguments: true,
            ..Dialect::Standard
        };
        let mut ast = AstModule::parse(name, self.text.clone(), &dialect)?;
        let operators = [("%", "__krm_percent"), ("*", "__krm_times")];
        ast.replace_binary_operators(&HashMap::from(
            operators.map(|(operator, name)| (operator.into(), name.into())),
        ));
        Ok(ast)
    }

    pub(crate) fn seed(&self, module: &Module<'_>) {
        for name in &self.rebound {
            if let Some(value) = builtin(name) {
                module.set(name, value.to_value());
            }
        }
    }

    pub(crate) fn source_offset(&self, offset: usize) -> usize {
        let count = self.offsets.partition_point(|&(own, _)| own <= offset);
        count
            .checked_sub(1)
            .map_or(0, |index| self.offsets[index].1)
    }
}

/// The parser and the compiler recurse, and an overflow of the stack would end the process.
fn check_depth(tokens: &[Token<'_>]) -> Result<(), (usize, String)> {
    let mut chains = [0; MAX_NESTING + 1];
    for token in tokens {
        let chain = &mut chains[token.depth];
        *chain = if matches!(token.text, "," | ";" | "\n") {
            0
        } else {
            *chain + 1
        };
        if *chain > MAX_CHAIN {
            let message = format!("an expression has more than {MAX_CHAIN} parts; split it");
            return Err((token.start, message));
        } else if token.kind == Kind::Open {
            if token.depth == MAX_NESTING {
                let message = format!("brackets are nested more than {MAX_NESTING} deep");
                return Err((token.start, message));
            }
            chains[token.depth + 1] = 0;
        }
    }
    Ok(())
}

#[derive(Clone, Default)]
pub(super) struct Edit {
    pub(super) before: String,
    pub(super) instead: Option<String>,
    after: String,
    /// The space before the token goes.
    is_glued: bool,
}

pub(super) struct Rewriter<'a> {
    source: &'a str,
    pub(super) tokens: &'a [Token<'a>],
    pub(super) edits: Vec<Edit>,
}

impl Rewriter<'_> {
    /// `X.name` becomes `__krm_attr(X, "name")`, since the methods of built-in types cannot be replaced.
    fn attributes(&mut self) {
        let mut operand_starts = [0; MAX_NESTING + 1];
        for (index, token) in self.tokens.iter().enumerate() {
            let previous = |back: usize| index.checked_sub(back).map(|index| self.tokens[index]);
            let is_attribute = previous(1).is_some_and(|dot| dot.text == ".")
                && previous(2).is_some_and(|x| x.ends_operand());
            match token.kind {
                Kind::Name if is_attribute && OVERRIDDEN.contains(&token.text) => {
                    self.edits[operand_starts[token.depth]].before += "__krm_attr(";
                    self.edits[index - 1].instead = Some(",".to_owned());
                    self.edits[index].instead = Some(format!("\"{}\")", token.text));
                }
                Kind::Name if is_attribute => {}
                Kind::Open if previous(1).is_some_and(|callee| callee.ends_operand()) => {}
                Kind::Name | Kind::Number | Kind::String | Kind::Open => {
                    operand_starts[token.depth] = index
                }
                _ => {}
            }
            if token.kind == Kind::String {
                self.edits[index].instead = cook(token.text);
            }
        }
    }

    fn line(&mut self, line: Range<usize>) {
        let Some(first) = self.tokens[line.clone()].first() else {
            return;
        };
        let is_compound = matches!(first.text, "def" | "elif" | "else" | "for" | "if" | "while");
        let colon = self.header_end(line.clone()).filter(|_| is_compound);
        let mut start = colon.map_or(line.start, |colon| colon + 1);
        for statement in self.tokens[start..line.end].split(|token| token.text == ";") {
            self.augmented_assignment(start..start + statement.len());
            start += statement.len() + 1;
        }
        match (first.text, colon) {
            ("while", Some(colon)) => self.while_loop(line, colon),
            ("for", Some(colon)) => self.bare_tuple(line.start..colon),
            _ => {}
        }
    }

    fn find(&self, mut range: Range<usize>, texts: &[&str]) -> Option<usize> {
        range.find(|&index| {
            self.tokens[index].depth == 0 && texts.contains(&self.tokens[index].text)
        })
    }

    /// The first colon that is no lambda's.
    fn header_end(&self, mut line: Range<usize>) -> Option<usize> {
        let mut lambdas = 0_usize;
        loop {
            let found = self.find(line.clone(), &["lambda", ":"])?;
            match (self.tokens[found].text, lambdas) {
                (":", 0) => return Some(found),
                (":", _) => lambdas -= 1,
                _ => lambdas += 1,
            }
            line.start = found + 1;
        }
    }

    /// `while C:` becomes a `for` whose body starts with `if not (C): break`.
    fn while_loop(&mut self, line: Range<usize>, colon: usize) {
        let own = self.indent_of(line.start);
        let next_line =
            (line.end..self.tokens.len()).find(|&index| self.tokens[index].kind != Kind::Newline);
        let body = match next_line.map(|first| self.indent_of(first)) {
            _ if colon + 1 < line.end => own + 1,
            Some(body) if body > own => body,
            // Without a body, let the parser say so.
            _ => return self.edits[line.start].instead = Some("if".to_owned()),
        };
        let indent = format!("\n{}", " ".repeat(body));
        self.edits[line.start].instead =
            Some(format!("for __krm_pass in __krm_forever:{indent}if not ("));
        self.edits[colon].instead = Some("): break".to_owned());
        if colon + 1 < line.end {
            self.edits[colon].after = indent;
            self.edits[colon + 1].is_glued = true;
        }
    }

    /// `for x in 1, 2:` gains parentheses.
    fn bare_tuple(&mut self, header: Range<usize>) {
        if let Some(keyword) = self.find(header.clone(), &["in"])
            && self.find(keyword..header.end, &[","]).is_some()
        {
            self.edits[keyword].after += " (";
            self.edits[header.end].before += ")";
        }
    }

    /// `T %= V` becomes `T = T % (V)`, so that our operator runs. That evaluates `T` twice, so it must call nothing.
    fn augmented_assignment(&mut self, statement: Range<usize>) {
        let Some(operator) = self.find(statement.clone(), &["%=", "*="]) else {
            return;
        };
        let target = &self.tokens[statement.start..operator];
        if operator + 1 < statement.end
            && target
                .iter()
                .all(|token| token.text != "(" && token.kind != Kind::Keyword)
        {
            let texts = target.iter().map(|token| {
                cook(token.text)
                    .or_else(|| hidden_name(token.text))
                    .unwrap_or_else(|| token.text.to_owned())
            });
            self.edits[operator].instead = Some(format!(
                "= {} {} (",
                texts.collect::<String>(),
                &self.tokens[operator].text[..1]
            ));
            self.edits[statement.end - 1].after += ")";
        }
    }

    fn indent_of(&self, first: usize) -> usize {
        let before = &self.source[..self.tokens[first].start];
        width(before.rsplit('\n').next().unwrap_or_default())
    }

    fn finish(self) -> Program {
        let (mut text, mut offsets, mut end) = (String::new(), Vec::new(), 0);
        for (token, edit) in self.tokens.iter().zip(&self.edits) {
            if !edit.is_glued {
                expand_tabs(&self.source[end..token.start], &mut text);
            }
            offsets.push((text.len(), token.start));
            text.extend([
                &edit.before,
                edit.instead.as_deref().unwrap_or(token.text),
                &edit.after,
            ]);
            end = token.end();
        }
        let mut rebound = BTreeSet::new();
        for (index, token) in self.tokens.iter().enumerate() {
            let is_defined = index > 0 && self.text_at(index - 1) == "def";
            if token.kind == Kind::Name && (is_defined || self.text_at(index + 1) != "(") {
                rebound.insert(token.text.to_owned());
            }
        }
        Program {
            text,
            offsets,
            rebound,
        }
    }
}

fn width(indent: &str) -> usize {
    indent.chars().fold(0, |width, c| {
        if c == '\t' {
            (width / TAB_STOP + 1) * TAB_STOP
        } else {
            width + 1
        }
    })
}

/// Only in the indentation does the width of a tab matter, and there a gap starts its line.
fn expand_tabs(gap: &str, out: &mut String) {
    let rest = gap.trim_start_matches([' ', '\t']);
    out.push_str(&" ".repeat(width(&gap[..gap.len() - rest.len()])));
    out.extend(rest.chars().map(|c| if c == '\t' { ' ' } else { c }));
}

/// A raw literal as an ordinary one. The crate drops the backslash before a quote, and Go keeps it.
fn cook(literal: &str) -> Option<String> {
    let (prefix, quote) = string_opening(literal).filter(|(prefix, _)| prefix.contains('r'))?;
    let content = literal[prefix.len() + quote.len()..].strip_suffix(quote)?;
    let escaped = content
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('\n', r"\n");
    Some(format!("{}\"{escaped}\"", prefix.replace('r', "")))
}
