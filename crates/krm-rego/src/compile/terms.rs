//! Lowers terms. Each reference, call and comprehension becomes goals, and leaves only a slot.

use super::goals::GoalKind;
use super::lowering::Lowering;
use super::names::Document;
use crate::error::{Error, Result};
use crate::limits::{MAX_SYNTAX_DEPTH, syntax_too_deep};
use crate::program::{Construct, NodeKind, Operand, Source};
use crate::syntax::tree::{Collection, Term};
use crate::value::Value;

/// A term whose inner terms are lowered. Only following its keys is left to do.
pub(super) struct Prepared {
    root: Root,
    keys: Vec<Operand>,
}

enum Root {
    Document(Document),
    Operand(Operand),
}

impl From<Operand> for Prepared {
    fn from(operand: Operand) -> Self {
        Self {
            root: Root::Operand(operand),
            keys: Vec::new(),
        }
    }
}

/// The keys at the start that are constant.
fn constant_start(keys: &[Operand]) -> Vec<Value> {
    keys.iter()
        .map_while(Operand::as_constant)
        .cloned()
        .collect()
}

impl Lowering<'_> {
    pub(super) fn term(&mut self, term: &Term) -> Result<Operand> {
        let prepared = self.prepare(term)?;
        self.finish(prepared)
    }

    /// OPA evaluates calls before references, which decides the order of nested loops.
    pub(super) fn terms(&mut self, terms: &[Term]) -> Result<Vec<Operand>> {
        let prepared = terms
            .iter()
            .map(|term| self.prepare(term))
            .collect::<Result<Vec<_>>>()?;
        prepared.into_iter().map(|term| self.finish(term)).collect()
    }

    pub(super) fn prepare(&mut self, term: &Term) -> Result<Prepared> {
        self.budget.spend(1)?;
        // The parser cannot see that a chain of operators sinks its first operand.
        if self.depth > MAX_SYNTAX_DEPTH {
            return Err(syntax_too_deep());
        }
        self.depth += 1;
        let prepared = match term {
            Term::Scalar(value) => Operand::Constant(value.clone()).into(),
            Term::Name(name) => self.prepare_name(name)?,
            Term::Reference(head, keys) => {
                let mut prepared = self.prepare(head)?;
                prepared.keys.extend(self.terms(keys)?);
                prepared
            }
            Term::Array(items) => self.collection(Collection::Array, items)?.into(),
            Term::Set(members) => self.collection(Collection::Set, members)?.into(),
            Term::Object(parts) => self.collection(Collection::Object, parts)?.into(),
            Term::Call(name, arguments) => self
                .nested_call(|this| this.prepare_call(name, arguments))?
                .into(),
            Term::Operator(name, arguments) => self
                .nested_call(|this| this.prepare_operator(name, arguments))?
                .into(),
            Term::Comprehension(kind, head, body) => {
                let lower = |this: &mut Self| {
                    this.statements(body)?;
                    this.terms(head)
                };
                self.comprehension(*kind, lower)?.into()
            }
        };
        self.depth -= 1;
        Ok(prepared)
    }

    fn prepare_name(&mut self, name: &str) -> Result<Prepared> {
        if let Some(variable) = self.variable(name) {
            return Ok(variable.into());
        }
        let (document, path) = self
            .names
            .global(name)
            .ok_or_else(|| Error::invalid(format!("{name} is unknown")))?;
        self.budget.spend(path.len())?;
        Ok(Prepared {
            root: Root::Document(document),
            keys: path.into_iter().map(Operand::Constant).collect(),
        })
    }

    fn collection(&mut self, kind: Collection, parts: &[Term]) -> Result<Operand> {
        let parts = self.terms(parts)?;
        let constants = constant_start(&parts);
        Ok(if constants.len() == parts.len() {
            Operand::Constant(kind.of(constants))
        } else {
            Operand::Collection(kind, parts)
        })
    }

    pub(super) fn comprehension(
        &mut self,
        kind: Collection,
        lower: impl FnOnce(&mut Self) -> Result<Vec<Operand>>,
    ) -> Result<Operand> {
        let body = self.nested(lower)?;
        let result = self.temporary();
        self.push(GoalKind::Nested(
            Construct::Comprehension(kind),
            body,
            Some(result.clone()),
        ));
        Ok(result)
    }

    pub(super) fn finish(&mut self, Prepared { root, mut keys }: Prepared) -> Result<Operand> {
        let start = match root {
            Root::Operand(operand) => operand,
            Root::Document(document) => {
                let path = constant_start(&keys);
                let is_parent = |id: usize| self.program.nodes[id].kind == NodeKind::Parent;
                if document == Document::Data && self.program.node_at(&path).is_some_and(is_parent)
                {
                    return self.search_packages(keys);
                }
                let path = keys.drain(..path.len()).collect();
                let source = match document {
                    Document::Input => Source::Input(path),
                    Document::Data => self.read_data(path)?,
                };
                self.compute(source)
            }
        };
        Ok(self.follow(start, &keys))
    }

    /// A run of constant keys is one goal. Any other key may be a loop, and gets its own.
    fn follow(&mut self, mut current: Operand, keys: &[Operand]) -> Operand {
        let is_constant = |key: &Operand| key.as_constant().is_some();
        for run in keys.chunk_by(|a, b| is_constant(a) && is_constant(b)) {
            current = if is_constant(&run[0]) {
                self.compute(Source::Lookup(current, run.to_vec()))
            } else {
                self.index(current, run[0].clone())
            };
        }
        current
    }

    fn index(&mut self, collection: Operand, key: Operand) -> Operand {
        let result = self.temporary();
        self.push(GoalKind::Index {
            collection,
            key,
            result: result.clone(),
            may_loop: self.may_loop,
        });
        result
    }

    /// `data.lib[name].allow` must evaluate no rule but `allow`, so the loop is only over keys.
    fn search_packages(&mut self, path: Vec<Operand>) -> Result<Operand> {
        for (position, key) in path.iter().enumerate() {
            if key.as_constant().is_none() {
                self.budget.spend(position + self.program.nodes.len())?;
                let keys = self.compute(Source::DataKeys(path[..position].to_vec()));
                self.index(keys, key.clone());
            }
        }
        let source = self.read_data(path)?;
        Ok(self.compute(source))
    }

    pub(super) fn read_data(&mut self, path: Vec<Operand>) -> Result<Source> {
        for id in self.program.nodes_read_by(&path) {
            let node = &self.program.nodes[id];
            if matches!(node.kind, NodeKind::Function(_))
                && path.iter().all(|key| key.as_constant().is_some())
            {
                return Err(Error::invalid(format!(
                    "{} is a function, so it must be called",
                    node.name
                )));
            }
            self.used_nodes.push((id, self.place));
        }
        Ok(Source::Data(path))
    }
}
