//! Objects, and `for`.

use std::collections::BTreeMap;

use super::{Evaluator, Scope};
use crate::syntax::{Expression, For};
use crate::{Text, Type, Value};

const INVALID_CONDITION: &str = "Invalid 'for' condition";

impl Evaluator<'_> {
    /// `None` if it is unknown or has failed.
    fn key(&mut self, key: &Expression, scope: &Scope<'_>) -> Option<Text> {
        let mark = self.errors.len();
        let value = self.value(key, scope);
        let Some(Value::String(text)) =
            self.convert(&value, &Type::String, key.span, "Invalid object key")
        else {
            return None;
        };
        self.charge_for(&value, key.span);
        (self.errors.len() == mark).then_some(text)
    }

    pub(super) fn object(
        &mut self,
        entries: &[(Expression, Expression)],
        scope: &Scope<'_>,
    ) -> Value {
        let evaluated: Vec<_> = entries
            .iter()
            .map(|(key, value)| (self.key(key, scope), self.value(value, scope)))
            .collect();
        let keyed = evaluated
            .into_iter()
            .map(|(key, value)| Some((key?, value)));
        keyed
            .collect::<Option<Vec<_>>>()
            .map_or(Value::UNKNOWN, Value::object)
    }

    /// `None` if it is unknown or has failed.
    fn admits(&mut self, each: &For, scope: &Scope<'_>) -> Option<bool> {
        let Some(condition) = &each.condition else {
            return Some(true);
        };
        let value = self.value(condition, scope);
        self.truth(&value, condition.span, INVALID_CONDITION)
    }

    pub(super) fn for_each(&mut self, each: &For, outer: &Scope<'_>) -> Value {
        let (collection, span) = (self.value(&each.collection, outer), each.collection.span);
        let pairs = match (&collection, collection.iterate()) {
            (Value::Null(_), _) => {
                return self.fail(span, "Iteration over null value", "A null has no elements.");
            }
            (Value::Unknown(Type::Any, _), _) => return Value::UNKNOWN,
            (Value::Unknown(ty, _), _) if !ty.is_primitive() => Vec::new(),
            (_, None) => {
                return self.fail(
                    span,
                    "Iteration over non-iterable value",
                    format!("A {} has no elements.", collection.kind()),
                );
            }
            (_, Some(pairs)) => pairs,
        };
        let bind = |scope: &mut Scope<'_>, key, value| {
            if let Some(name) = &each.key_name {
                scope.define(name.clone(), key);
            }
            scope.define(each.value_name.clone(), value);
        };
        let (mut scope, mark) = (outer.child(), self.errors.len());
        // A condition that can never hold fails even for no elements.
        bind(&mut scope, Value::UNKNOWN, Value::UNKNOWN);
        self.admits(each, &scope);
        if self.errors.len() > mark || collection.is_unknown() {
            self.charge(pairs.len(), span);
            return Value::UNKNOWN;
        }

        let (mut items, mut groups, mut is_known) =
            (Vec::new(), BTreeMap::<Text, Vec<Value>>::new(), true);
        for (key, element) in pairs {
            bind(&mut scope, key, element);
            match (self.admits(each, &scope), &each.key) {
                _ if self.abort.is_some() => return Value::UNKNOWN,
                (Some(false), _) => {}
                (Some(true), None) => items.push(self.value(&each.value, &scope)),
                (Some(true), Some(key)) if let Some(text) = self.key(key, &scope) => {
                    let group = groups.entry(text).or_default();
                    group.push(self.value(&each.value, &scope));
                    if group.len() > 1 && !each.groups {
                        is_known = false;
                        self.fail(
                            key.span,
                            "Duplicate object key",
                            "Two elements give one key. To group their values, put ... after the value.",
                        );
                    }
                }
                _ => is_known = false,
            }
        }
        let value_of = |mut group: Vec<Value>| {
            if each.groups {
                Value::tuple(group)
            } else {
                group.swap_remove(0)
            }
        };
        match each.key {
            _ if !is_known => Value::UNKNOWN,
            None => Value::tuple(items),
            Some(_) => Value::object(
                groups
                    .into_iter()
                    .map(|(key, group)| (key, value_of(group))),
            ),
        }
    }
}
