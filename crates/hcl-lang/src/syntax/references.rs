//! What an expression names, without evaluating it.

use super::{Access, Expression, Form, Step};
use crate::{Span, Text, Value};

/// A free variable, with the `.name` and literal `[key]` steps after it.
#[derive(Clone, Copy, Debug)]
pub struct Reference<'a> {
    /// The variable.
    pub root: &'a Text,
    /// Where that is.
    pub root_span: Span,
    pub(crate) steps: &'a [Step],
}

impl Reference<'_> {
    /// Where all of it is.
    pub fn span(&self) -> Span {
        self.steps
            .last()
            .map_or(self.root_span, |last| self.root_span.to(last.span))
    }

    /// The key of a step, where `.a` is `["a"]`, and its place.
    pub fn step(&self, index: usize) -> Option<(Value, Span)> {
        self.steps
            .get(index)
            .and_then(|step| Some((step.literal_key()?, step.span)))
    }
}

impl Step {
    pub(crate) fn literal_key(&self) -> Option<Value> {
        match &self.access {
            Access::Attribute(name) => Some(Value::String(name.clone())),
            Access::Index(Expression {
                form: Form::Literal(key),
                ..
            }) => Some(key.clone()),
            _ => None,
        }
    }
}

impl Expression {
    /// Its references in source order, those of branches that will not be taken too.
    pub fn references(&self) -> Vec<Reference<'_>> {
        let mut found = Vec::new();
        self.collect_references(&mut Vec::new(), &mut found);
        found
    }

    fn collect_references<'a>(&'a self, bound: &mut Vec<&'a Text>, found: &mut Vec<Reference<'a>>) {
        let (base, steps) = if let Form::Traverse(base, steps) = &self.form {
            (&**base, &steps[..])
        } else {
            (self, &[][..])
        };
        let children = if let Form::Variable(root) = &base.form {
            let is_literal = |step: &&Step| step.literal_key().is_some();
            let literal = &steps[..steps.iter().take_while(is_literal).count()];
            found.extend((!bound.contains(&root)).then_some(Reference {
                root,
                root_span: base.span,
                steps: literal,
            }));
            indexes(steps)
        } else {
            self.children()
        };
        let outer = bound.len();
        for (position, child) in children.into_iter().enumerate() {
            // The first child of a `for` is its collection, which its names do not reach.
            if let (Form::For(each), 1) = (&self.form, position) {
                bound.extend(each.key_name.iter().chain([&each.value_name]));
            }
            child.collect_references(bound, found);
        }
        bound.truncate(outer);
    }

    /// Its calls in source order, each with its name and arguments.
    pub fn calls(&self) -> Vec<(&Text, &[Expression], Span)> {
        let (mut found, mut waiting) = (Vec::new(), vec![self]);
        while let Some(next) = waiting.pop() {
            if let Form::Call {
                name, arguments, ..
            } = &next.form
            {
                found.push((name, &arguments[..], next.span));
            }
            waiting.extend(next.children().into_iter().rev());
        }
        found
    }

    /// Whether it has no variable and no call.
    pub fn is_constant(&self) -> bool {
        self.references().is_empty() && self.calls().is_empty()
    }

    fn children(&self) -> Vec<&Self> {
        match &self.form {
            Form::Literal(_) | Form::Variable(_) | Form::AmbiguousKey => Vec::new(),
            Form::Wrapped(inner) | Form::Not(inner) | Form::Negate(inner) | Form::Join(inner) => {
                vec![inner]
            }
            Form::Tuple(all) | Form::Template(all) | Form::Call { arguments: all, .. } => {
                all.iter().collect()
            }
            Form::Object(entries) => entries
                .iter()
                .flat_map(|(key, value)| [key, value])
                .collect(),
            Form::Binary(first, rest) => [&**first]
                .into_iter()
                .chain(rest.iter().map(|(_, operand)| operand))
                .collect(),
            Form::Conditional(parts) => parts.iter().collect(),
            Form::For(each) => [
                Some(&each.collection),
                each.key.as_ref(),
                Some(&each.value),
                each.condition.as_ref(),
            ]
            .into_iter()
            .flatten()
            .collect(),
            Form::Traverse(base, steps) => [&**base].into_iter().chain(indexes(steps)).collect(),
        }
    }
}

fn indexes(steps: &[Step]) -> Vec<&Expression> {
    let of_steps = steps.iter().flat_map(|step| match &step.access {
        Access::Index(index) => vec![index],
        Access::Splat(each) => indexes(each),
        Access::Attribute(_) => Vec::new(),
    });
    of_steps.collect()
}
