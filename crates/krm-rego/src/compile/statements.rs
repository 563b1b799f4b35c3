//! Lowers statements.

use std::rc::Rc;

use super::calls::PreparedCall;
use super::goals::GoalKind;
use super::lowering::Lowering;
use super::terms::Prepared;
use crate::error::{Error, Result};
use crate::program::{Construct, Operand, Source};
use crate::syntax::tree::{Collection, Condition, Statement, StatementKind, Term};

/// A condition whose inner terms are lowered, so that only its outermost part is left to do.
enum PreparedCondition {
    Test(Prepared),
    Unify(Prepared, Prepared),
    Equal(Prepared, Prepared),
    Call(PreparedCall),
}

impl Lowering<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        let outer_place = self.place;
        for statement in statements {
            self.place = statement.place;
            let replacements = statement
                .modifiers
                .iter()
                .map(|with| self.replacement(with));
            self.replacements = replacements.collect::<Result<_>>()?;
            self.statement(&statement.kind)?;
            self.replacements = Rc::new([]);
        }
        self.place = outer_place;
        Ok(())
    }

    fn statement(&mut self, kind: &StatementKind) -> Result<()> {
        match kind {
            StatementKind::Holds(condition) => {
                let condition = self.prepare_condition(condition)?;
                self.finish_condition(condition)?;
            }
            StatementKind::Not(condition) => self.negation(condition)?,
            StatementKind::NotBody(body) => {
                let body = self.nested(|this| this.statements(body).map(|()| Vec::new()))?;
                self.push(GoalKind::Nested(Construct::Not, body, None));
            }
            StatementKind::Assign(target, value) => {
                if !is_assignable(target) {
                    return Err(Error::invalid(
                        "only variables, or arrays and objects of them, can stand before `:=`",
                    ));
                }
                let value = self.term(value)?;
                self.declare_patterns([target])?;
                let target = self.term(target)?;
                self.unify(target, value);
            }
            StatementKind::Declare(names) => {
                for name in names {
                    self.declare(name)?;
                }
            }
            StatementKind::SomeIn {
                key,
                value,
                collection,
            } => {
                let collection = self.term(collection)?;
                self.declare_patterns(key.iter().chain([value]))?;
                let key = match key {
                    Some(key) => self.term(key)?,
                    None => self.temporary(),
                };
                let result = self.term(value)?;
                self.push(GoalKind::Index {
                    collection,
                    key,
                    result,
                    may_loop: true,
                });
            }
            StatementKind::Every {
                key,
                value,
                collection,
                body,
            } => {
                let collection = self.term(collection)?;
                let mut slots = (0, 0);
                let body = self.nested(|this| {
                    slots = (this.declare(key)?, this.declare(value)?);
                    this.statements(body).map(|()| Vec::new())
                })?;
                let (key, value) = slots;
                self.push(GoalKind::Nested(
                    Construct::Every {
                        collection,
                        key,
                        value,
                    },
                    body,
                    None,
                ));
            }
        }
        Ok(())
    }

    /// As in OPA, only the outermost part is negated. So `not input.absent == 1` holds, but
    /// `not f(input.absent)` does not: it stops at the argument.
    fn negation(&mut self, condition: &Condition) -> Result<()> {
        let first_mention = self.mentions.len();
        self.may_loop = false;
        let condition = self.prepare_condition(condition)?;
        self.may_loop = true;
        let body = self.apart(first_mention, |this| {
            this.finish_condition(condition).map(|()| Vec::new())
        })?;
        self.push(GoalKind::Nested(Construct::Not, body, None));
        Ok(())
    }

    fn prepare_condition(&mut self, condition: &Condition) -> Result<PreparedCondition> {
        Ok(match condition {
            Condition::Unify(left, right) => {
                PreparedCondition::Unify(self.prepare(left)?, self.prepare(right)?)
            }
            Condition::Test(Term::Operator("equal", sides)) => {
                PreparedCondition::Equal(self.prepare(&sides[0])?, self.prepare(&sides[1])?)
            }
            Condition::Test(Term::Operator(name, arguments)) => {
                PreparedCondition::Call(self.prepare_operator(name, arguments)?)
            }
            Condition::Test(Term::Call(name, arguments)) => {
                PreparedCondition::Call(self.prepare_call(name, arguments)?)
            }
            Condition::Test(term) => PreparedCondition::Test(self.prepare(term)?),
        })
    }

    fn finish_condition(&mut self, condition: PreparedCondition) -> Result<()> {
        match condition {
            PreparedCondition::Test(term) => {
                let value = self.finish(term)?;
                self.push(GoalKind::Compute(Source::Lookup(value, Vec::new()), None));
            }
            PreparedCondition::Unify(left, right) => {
                let (left, right) = (self.finish(left)?, self.finish(right)?);
                self.unify(left, right);
            }
            PreparedCondition::Equal(left, right) => {
                let sides = vec![self.finish(left)?, self.finish(right)?];
                self.finish_call(PreparedCall::builtin("equal", sides)?)?;
            }
            PreparedCondition::Call(call) => self.finish_call(call)?,
        }
        Ok(())
    }

    /// Splits `[x, 1] = [2, y]` into its parts, since each side gives the other a value.
    pub(super) fn unify(&mut self, left: Operand, right: Operand) {
        match paired_parts(&left, &right) {
            Some(pairs) => {
                for (left, right) in pairs {
                    self.unify(left.clone(), right.clone());
                }
            }
            None => self.push(GoalKind::Unify(left, right)),
        }
    }
}

fn paired_parts<'o>(
    left: &'o Operand,
    right: &'o Operand,
) -> Option<Vec<(&'o Operand, &'o Operand)>> {
    let (Operand::Collection(left_kind, left), Operand::Collection(right_kind, right)) =
        (left, right)
    else {
        return None;
    };
    let by_key = |parts: &'o [Operand]| {
        let entries = parts
            .chunks_exact(2)
            .map(|pair| Some((pair[0].as_constant()?, &pair[1])));
        entries.collect::<Option<std::collections::BTreeMap<_, _>>>()
    };
    match (left_kind, right_kind) {
        (Collection::Array, Collection::Array) if left.len() == right.len() => {
            Some(left.iter().zip(right).collect())
        }
        (Collection::Object, Collection::Object) => {
            let (left, right) = (by_key(left)?, by_key(right)?);
            left.keys()
                .eq(right.keys())
                .then(|| left.into_values().zip(right.into_values()).collect())
        }
        _ => None,
    }
}

fn is_assignable(target: &Term) -> bool {
    match target {
        Term::Name(_) => true,
        Term::Array(items) => items.iter().all(is_assignable),
        Term::Object(parts) => parts.iter().skip(1).step_by(2).all(is_assignable),
        _ => false,
    }
}
