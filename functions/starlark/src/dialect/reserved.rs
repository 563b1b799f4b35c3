//! `async` and `await`, which the crate reserves and Go takes for ordinary names.

use std::collections::HashSet;

use super::rewrite::Rewriter;
use super::tokens::Kind;

const RESERVED: [&str; 2] = ["async", "await"];

/// What follows such a name in the text that the crate parses.
pub(crate) const SUFFIX: &str = "__krm";

/// The built-ins that turn the names of their keyword arguments into data.
const TAKE_ANY_KEYWORD: [&str; 3] = ["dict", "format", "update"];

pub(super) fn hidden_name(name: &str) -> Option<String> {
    RESERVED.contains(&name).then(|| format!("{name}{SUFFIX}"))
}

/// A bracket that is still open.
#[derive(Default)]
struct Bracket<'a> {
    /// The name before it, if it starts the arguments of a call.
    callee: Option<&'a str>,
    /// Its keyword arguments have become the entries of a dict.
    is_in_dict: bool,
}

impl<'a> Rewriter<'a> {
    /// Renames them. Where the name of a keyword argument becomes data, it must keep its text, so
    /// `dict(async=1, b=2)` becomes `dict(**{"async": 1, "b": 2})`.
    pub(super) fn reserved_names(&mut self) {
        let parameters = self.reserved_parameters();
        let mut brackets: Vec<Bracket<'a>> = Vec::new();
        for (index, token) in self.tokens.iter().enumerate() {
            match token.kind {
                Kind::Open => brackets.push(Bracket {
                    callee: self.callee_before(index),
                    is_in_dict: false,
                }),
                Kind::Close if brackets.pop().is_some_and(|bracket| bracket.is_in_dict) => {
                    self.edits[index].before += "}";
                }
                Kind::Name => {
                    let call = brackets
                        .last_mut()
                        .filter(|_| self.is_keyword_argument(index));
                    let is_data = |callee| {
                        RESERVED.contains(&token.text)
                            && (TAKE_ANY_KEYWORD.contains(&callee)
                                || !parameters.contains(token.text))
                    };
                    match call {
                        Some(call) if call.is_in_dict || call.callee.is_some_and(is_data) => {
                            let opening = if call.is_in_dict { "" } else { "**{" };
                            call.is_in_dict = true;
                            self.edits[index].instead =
                                Some(format!("{opening}\"{}\"", token.text));
                            self.edits[index + 1].instead = Some(":".to_owned());
                        }
                        _ if let Some(name) = hidden_name(token.text) => {
                            self.edits[index].instead = Some(name);
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn text_at(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    fn callee_before(&self, bracket: usize) -> Option<&'a str> {
        let callee = self.tokens[..bracket]
            .last()
            .filter(|token| token.ends_operand())?;
        let is_definition = bracket >= 2 && self.text_at(bracket - 2) == "def";
        (self.text_at(bracket) == "(" && !is_definition).then_some(callee.text)
    }

    fn is_keyword_argument(&self, name: usize) -> bool {
        name > 0
            && matches!(self.text_at(name - 1), "(" | ",")
            && self.text_at(name + 1) == "="
            && self.text_at(name + 2) != "="
    }

    /// The reserved names that a `def` or a `lambda` of the script has as a parameter.
    fn reserved_parameters(&self) -> HashSet<&'a str> {
        let (mut parameters, mut header_depth) = (HashSet::new(), None);
        for token in self.tokens {
            match token.text {
                "def" | "lambda" if header_depth.is_none() => header_depth = Some(token.depth),
                ":" if header_depth == Some(token.depth) => header_depth = None,
                name if header_depth.is_some() && RESERVED.contains(&name) => {
                    parameters.insert(name);
                }
                _ => {}
            }
        }
        parameters
    }
}
