//! Lowers calls, and `with`, which can replace a function.

use super::goals::GoalKind;
use super::lowering::Lowering;
use super::names::{Document, unknown_function};
use crate::builtins;
use crate::error::{Error, Result};
use crate::program::{Function, NodeKind, Operand, Replacement, Source};
use crate::syntax::tree::{Collection, Term, With};
use crate::value::Value;

/// A call whose arguments are lowered.
pub(super) struct PreparedCall {
    callee: Callee,
    arguments: Vec<Operand>,
    /// One more argument than the function takes receives its result.
    result: Option<Operand>,
}

enum Callee {
    Function(Function),
    /// `rule()` is the value of the rule at this path.
    Rule(Vec<Value>),
    Walk,
}

impl PreparedCall {
    pub(super) fn builtin(name: &str, arguments: Vec<Operand>) -> Result<Self> {
        let builtin = builtins::find(name).ok_or_else(|| unknown_function(name))?;
        Ok(Self {
            callee: Callee::Function(Function::Builtin(builtin)),
            arguments,
            result: None,
        })
    }
}

impl Lowering<'_> {
    pub(super) fn prepare_operator(
        &mut self,
        name: &str,
        arguments: &[Term],
    ) -> Result<PreparedCall> {
        PreparedCall::builtin(name, self.terms(arguments)?)
    }

    pub(super) fn prepare_call(
        &mut self,
        name: &[String],
        arguments: &[Term],
    ) -> Result<PreparedCall> {
        let rule_path = self
            .names
            .data_path(name)
            .filter(|path| self.program.node_at(path).is_some());
        let (callee, count) = match (self.function(name), rule_path) {
            (Some((function, count)), _) => (Callee::Function(function), count),
            (None, Some(path)) => (Callee::Rule(path), 0),
            _ if name == ["walk"] => (Callee::Walk, 1),
            _ if name == ["print"] => return self.prepare_print(arguments),
            _ => return Err(unknown_function(&name.join("."))),
        };
        let given = arguments.len();
        if given != count && given != count + 1 {
            return Err(Error::invalid(format!(
                "{} takes {count} arguments, not {given}",
                name.join(".")
            )));
        }
        let mut arguments = self.terms(arguments)?;
        let result = if given > count { arguments.pop() } else { None };
        Ok(PreparedCall {
            callee,
            arguments,
            result,
        })
    }

    /// Each argument becomes the set of its values, so that an undefined one stops nothing.
    fn prepare_print(&mut self, arguments: &[Term]) -> Result<PreparedCall> {
        let mut sets = Vec::new();
        for argument in arguments {
            sets.push(self.comprehension(Collection::Set, |this| Ok(vec![this.term(argument)?]))?);
        }
        PreparedCall::builtin(
            "internal.print",
            vec![Operand::Collection(Collection::Array, sets)],
        )
    }

    pub(super) fn finish_call(&mut self, call: PreparedCall) -> Result<()> {
        let PreparedCall {
            callee,
            mut arguments,
            result,
        } = call;
        let goal = match callee {
            Callee::Function(function) => {
                self.depend_on(function);
                GoalKind::Compute(Source::Call(function, arguments), result)
            }
            Callee::Rule(path) => GoalKind::Compute(
                self.read_data(path.into_iter().map(Operand::Constant).collect())?,
                result,
            ),
            Callee::Walk => GoalKind::Walk {
                root: arguments.remove(0),
                result: result.unwrap_or_else(|| self.temporary()),
            },
        };
        self.push(goal);
        Ok(())
    }

    /// A call inside another term. It is a statement of its own, and so may loop even under `not`.
    pub(super) fn nested_call(
        &mut self,
        prepare: impl FnOnce(&mut Self) -> Result<PreparedCall>,
    ) -> Result<Operand> {
        let may_loop = std::mem::replace(&mut self.may_loop, true);
        let mut call = prepare(self)?;
        self.may_loop = may_loop;
        let result = self.temporary();
        if call.result.replace(result.clone()).is_some() {
            return Err(Error::invalid("this call has one argument too many"));
        }
        self.finish_call(call)?;
        Ok(result)
    }

    fn function(&self, name: &[String]) -> Option<(Function, usize)> {
        self.names.function(self.program, name)
    }

    fn depend_on(&mut self, function: Function) {
        if let Function::Rule(id) = function {
            self.used_nodes.push((id, self.place));
        }
    }

    /// The function that a term names, unless a variable hides it.
    fn named_function(&self, term: &Term) -> Option<(Function, usize)> {
        self.function(
            &term
                .as_path()
                .filter(|path| self.declared(&path[0]).is_none())?,
        )
    }

    pub(super) fn replacement(&mut self, With { target, value }: &With) -> Result<Replacement> {
        if let Some((function, count)) = self.named_function(target) {
            let Some((other, other_count)) = self.named_function(value) else {
                return Ok(Replacement::Result(function, self.term(value)?));
            };
            if count != other_count {
                return Err(Error::invalid(
                    "the two functions of this `with` must take as many arguments",
                ));
            }
            self.depend_on(other);
            return Ok(Replacement::Function(function, other));
        }
        let (document, path) = self.replaced_path(target).ok_or_else(|| {
            Error::invalid("`with` can replace only a constant path in input or data, or a function that we support")
        })?;
        let value = self.term(value)?;
        if document == Document::Input {
            return Ok(Replacement::Input(path, value));
        }
        let ancestors = (0..path.len()).map_while(|length| self.program.node_at(&path[..length]));
        if ancestors
            .map(|id| self.program.nodes[id].kind)
            .any(|kind| kind != NodeKind::Parent)
        {
            return Err(Error::invalid(
                "`with` cannot replace only a part of the value of a rule",
            ));
        }
        Ok(Replacement::Data {
            hidden: self.program.node_at(&path),
            path,
            value,
        })
    }

    fn replaced_path(&self, target: &Term) -> Option<(Document, Vec<Value>)> {
        let (name, keys) = target
            .as_named()
            .filter(|(name, _)| self.declared(name).is_none())?;
        let (document, mut path) = self.names.global(name)?;
        for key in keys {
            let Term::Scalar(key) = key else {
                return None;
            };
            path.push(key.clone());
        }
        Some((document, path))
    }
}
