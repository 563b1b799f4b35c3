//! Parses a module: its package, imports and rules.

use super::parser::{FUTURE_KEYWORDS, Parser};
use super::tree::{Condition, Else, Rule, Statement, StatementKind, Term};
use super::{Import, Module, Version};
use crate::error::{Error, Result};

impl Parser<'_> {
    pub(super) fn module(&mut self) -> Result<Module> {
        if !self.take_keyword("package") {
            return Err(self.expected("`package`"));
        }
        let package = self.dotted_name()?;
        let (mut imports, mut rules) = (Vec::new(), Vec::new());
        while !self.scanner.rest.is_empty() {
            if self.take_keyword("import") {
                imports.push(self.import()?);
            } else {
                rules.push(self.rule()?);
            }
        }
        let data_uses = std::mem::take(&mut self.data_uses);
        Ok(Module {
            number: self.module_number,
            version: self.version,
            package,
            imports,
            rules,
            data_uses,
        })
    }

    fn dotted_name(&mut self) -> Result<Vec<String>> {
        let mut path = vec![self.word()?.to_owned()];
        for key in self.keys()? {
            let part = key
                .as_str()
                .ok_or_else(|| self.fault("each part of this path must be a string"))?;
            path.push(part.to_owned());
        }
        Ok(path)
    }

    fn import(&mut self) -> Result<Import> {
        let place = self.place();
        let path = self.dotted_name()?;
        let parts: Vec<&str> = path.iter().map(String::as_str).collect();
        match parts[..] {
            ["data" | "input", ..] => {}
            ["rego", "v1"] => self.version = Version::V1,
            ["future", "keywords"] => self.imported_keywords.extend(FUTURE_KEYWORDS),
            ["future", "keywords", "every"] => self.imported_keywords.extend(["every", "in"]),
            ["future", "keywords", "not"] => self.imported_keywords.push("not"),
            ["future", "keywords", word] if FUTURE_KEYWORDS.contains(&word) => {
                self.imported_keywords.extend(
                    FUTURE_KEYWORDS
                        .into_iter()
                        .filter(|keyword| *keyword == word),
                );
            }
            _ => {
                return Err(
                    Error::invalid(format!("{} cannot be imported", path.join("."))).at(place),
                );
            }
        }
        self.imported_keywords.sort_unstable();
        self.imported_keywords.dedup();
        let name = if self.take_keyword("as") {
            self.name()?
        } else {
            path[path.len() - 1].clone()
        };
        Ok(Import { place, path, name })
    }

    fn rule(&mut self) -> Result<Rule> {
        let place = self.place();
        let refuse = |message| Err(Error::invalid(message).at(place));
        let is_default = self.take_keyword("default");
        let name = self.name()?;
        let mut keys = self.keys()?;
        let is_function = self.scanner.touches('(');
        let parameters = if is_function {
            self.arguments()?
        } else {
            Vec::new()
        };
        let mut adds_member = !is_function && self.take_keyword("contains");
        let mut value = if adds_member {
            Some(self.term()?)
        } else {
            self.assigned_value()?
        };
        let has_if = self.keyword() == Some("if");
        let body = self.optional_body()?;

        if is_default && (body.is_some() || value.is_none() || adds_member) {
            return refuse("a default rule must have a value and no body");
        }
        if value.is_none() && !is_function && !has_if {
            if self.version == Version::V0 && keys.len() == 1 {
                (adds_member, value) = (true, keys.pop());
            } else if body.is_none() && (keys.is_empty() || self.version == Version::V1) {
                return Err(self.expected("the value or the body of the rule"));
            }
        }
        let has_body = body.is_some();
        let mut bodies = vec![body.unwrap_or_default()];
        while has_body && self.scanner.take("{") {
            bodies.push(self.statements("}")?);
        }
        let fallbacks = self.fallbacks()?;
        let has_variable_key = keys.iter().any(|key| !matches!(key, Term::Scalar(_)));
        if !fallbacks.is_empty() && (adds_member || has_variable_key || !has_body) {
            return refuse("`else` must follow the body of a function or of a rule with one value");
        }
        if has_variable_key && (is_function || is_default) {
            return refuse("the name of a function or a default rule cannot have a variable");
        }
        let value = value.unwrap_or(Term::Scalar(true.into()));
        Ok(Rule {
            place,
            is_default,
            name,
            keys,
            parameters,
            adds_member,
            value,
            bodies,
            fallbacks,
        })
    }

    fn assigned_value(&mut self) -> Result<Option<Term>> {
        if self.scanner.take(":=") || self.scanner.take("=") {
            return self.term_or_keyed_membership().map(Some);
        }
        Ok(None)
    }

    fn fallbacks(&mut self) -> Result<Vec<Else>> {
        let mut fallbacks = Vec::new();
        loop {
            let place = self.place();
            if !self.take_keyword("else") {
                return Ok(fallbacks);
            }
            let value = self.assigned_value()?.unwrap_or(Term::Scalar(true.into()));
            let body = self.optional_body()?.unwrap_or_default();
            fallbacks.push(Else { place, value, body });
        }
    }

    fn optional_body(&mut self) -> Result<Option<Vec<Statement>>> {
        if self.take_keyword("if") {
            return self.body_or_statement().map(Some);
        }
        if !self.scanner.rest.starts_with('{') {
            return Ok(None);
        }
        if self.version == Version::V1 {
            return Err(self.fault("in Rego v1, write `if` before the body of a rule"));
        }
        self.expect("{")?;
        self.statements("}").map(Some)
    }

    /// A brace opens a body, unless it starts a statement such as `{1, 2}[x]`.
    pub(super) fn body_or_statement(&mut self) -> Result<Vec<Statement>> {
        if !self.scanner.rest.starts_with('{') {
            return Ok(vec![self.statement()?]);
        }
        let start = self.scanner;
        let statement = self.attempt(|parser| {
            let statement = parser.statement()?;
            if matches!(
                statement.kind,
                StatementKind::Holds(Condition::Test(Term::Set(_)))
            ) {
                parser.scanner = start;
                return Err(parser.expected("a body"));
            }
            Ok(statement)
        })?;
        if let Some(statement) = statement {
            return Ok(vec![statement]);
        }
        self.expect("{")?;
        self.statements("}")
    }
}
