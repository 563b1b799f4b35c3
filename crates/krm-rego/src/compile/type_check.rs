//! Refuses a statement that its types keep from ever holding, such as `startswith(name, ["a"])`.
//!
//! Such a statement would turn a policy off in silence, and OPA refuses it. Nothing is known of
//! `input`, of a function's parameters or of the data of another package, so we refuse no more
//! than Gatekeeper does.

use crate::error::{Error, Result};
use crate::program::{
    Action, Block, Branch, Construct, Function, NodeId, NodeKind, Operand, Pattern, Program, ROOT,
    Slot, Source,
};
use crate::syntax::tree::Collection;
use crate::types::{Kinds, Type};

/// In `order`, each node comes after those that it needs.
pub(super) fn check(program: &Program, order: &[NodeId]) -> Result<()> {
    let mut rules = vec![Type::ANY; program.nodes.len()];
    for &id in order {
        let node = &program.nodes[id];
        let branches = node.definitions.iter().flat_map(|each| &each.branches);
        let mut values = Vec::new();
        for Branch {
            slot_count, block, ..
        } in branches.chain(&node.default)
        {
            let slots = vec![Type::ANY; *slot_count];
            values.push(
                Checker {
                    program,
                    id,
                    rules: &rules,
                    slots,
                    typed: Vec::new(),
                }
                .block(block)?,
            );
        }
        let values = values.into_iter();
        rules[id] = match node.kind {
            NodeKind::Single | NodeKind::Function(_) => {
                values.reduce(Type::or).unwrap_or(Type::ANY)
            }
            NodeKind::Set => Type::holding(Kinds::SET, values.map(|value| value.kinds)),
            NodeKind::Object => Type::new(Kinds::OBJECT),
            NodeKind::Parent => Type::ANY,
        };
    }
    Ok(())
}

struct Checker<'a> {
    program: &'a Program,
    /// The rule that is checked.
    id: NodeId,
    /// The value of each node, or the result if it is a function.
    rules: &'a [Type],
    slots: Vec<Type>,
    /// The slots that have a type, in the order in which they got it.
    typed: Vec<Slot>,
}

impl Checker<'_> {
    /// Gives the type of the block's value.
    fn block(&mut self, block: &Block) -> Result<Type> {
        let typed_before = self.typed.len();
        for step in &block.steps {
            self.action(&step.action)
                .map_err(|error| error.at(step.place))?;
        }
        let value = block
            .outputs
            .last()
            .map_or(Type::ANY, |value| self.operand(value));
        // A later comprehension may use the same name, and so the same slot, for another value.
        for slot in self.typed.drain(typed_before..) {
            self.slots[slot] = Type::ANY;
        }
        Ok(value)
    }

    fn action(&mut self, action: &Action) -> Result<()> {
        match action {
            Action::Compute { source, result, .. } => {
                let found = self.source(source)?;
                match (source, result) {
                    // OPA lets `same := 1 == "a"` pass, since that statement can hold.
                    (Source::Call(Function::Builtin(builtin), sides), Pattern::NotFalse)
                        if builtin.name == "equal" =>
                    {
                        compare(self.operand(&sides[0]), self.operand(&sides[1]))
                    }
                    _ => self.pattern(result, found),
                }
            }
            Action::Each {
                collection,
                key,
                value,
            } => {
                let holder = self.operand(collection);
                let element = element_of(holder)?;
                if let (Pattern::Bind(_), Kinds::SET) = (key, holder.kinds) {
                    self.pattern(key, element)?;
                }
                self.pattern(value, element)
            }
            Action::Walk { .. } => Ok(()),
        }
    }

    fn pattern(&mut self, pattern: &Pattern, found: Type) -> Result<()> {
        match pattern {
            Pattern::Bind(slot) => {
                self.slots[*slot] = found;
                self.typed.push(*slot);
            }
            Pattern::Equal(operand) => compare(found, self.operand(operand))?,
            Pattern::Array(_) => compare(found, Type::new(Kinds::ARRAY))?,
            Pattern::Object(_) => compare(found, Type::new(Kinds::OBJECT))?,
            Pattern::NotFalse => {}
        }
        Ok(())
    }

    fn source(&mut self, source: &Source) -> Result<Type> {
        match source {
            Source::Lookup(start, keys) => self.lookup(self.operand(start), keys),
            Source::Input(_) | Source::DataKeys(_) => Ok(Type::ANY),
            Source::Data(path) => self.data(path),
            Source::Call(Function::Rule(id), _) => Ok(self.rules[*id]),
            Source::Call(Function::Builtin(builtin), arguments) => {
                let signature = builtin.signature();
                for (index, (argument, wanted)) in
                    arguments.iter().zip(signature.parameters).enumerate()
                {
                    let found = self.operand(argument);
                    if !found.overlaps(wanted) {
                        return Err(Error::invalid(format!(
                            "argument {} of {} must have the type {wanted}, not {found}",
                            index + 1,
                            builtin.name
                        )));
                    }
                }
                Ok(signature.result)
            }
            Source::Nested(Construct::Comprehension(collection), block) => Ok(Type {
                kinds: kinds_of(*collection),
                elements: self.block(block)?.kinds,
            }),
            Source::Nested(Construct::Not, block) => self.block(block).map(|_| Type::ANY),
            // OPA does not check this body.
            Source::Nested(Construct::Every { .. }, _) => Ok(Type::ANY),
        }
    }

    /// Follows the constant keys of a path to a rule beside this one, and the others into its value.
    fn data(&self, path: &[Operand]) -> Result<Type> {
        let nodes = &self.program.nodes;
        let (mut package, mut id, mut keys) = (ROOT, ROOT, path.iter());
        while nodes[id].kind == NodeKind::Parent {
            let key = keys.next().and_then(Operand::as_constant);
            match key.and_then(|key| nodes[id].children.get(key)) {
                Some(child) => (package, id) = (id, *child),
                None => return Ok(Type::ANY),
            }
        }
        let own_name = nodes[self.id].name.as_str().into();
        if nodes[package].children.get(&own_name) != Some(&self.id) {
            return Ok(Type::ANY);
        }
        self.lookup(self.rules[id], keys.as_slice())
    }

    fn lookup(&self, start: Type, keys: &[Operand]) -> Result<Type> {
        keys.iter().try_fold(start, |holder, key| {
            let key = self.operand(key).kinds;
            if holder.kinds == Kinds::ARRAY && !key.overlaps(Kinds::NUMBER) {
                return Err(Error::invalid(format!(
                    "the index of an array must have the type number, not {key}"
                )));
            }
            element_of(holder)
        })
    }

    fn operand(&self, operand: &Operand) -> Type {
        match operand {
            Operand::Constant(value) => Type::of(value),
            Operand::Slot(slot) => self.slots[*slot],
            Operand::Collection(Collection::Object, _) => Type::new(Kinds::OBJECT),
            Operand::Collection(collection, parts) => {
                let elements = parts.iter().map(|part| self.operand(part).kinds);
                Type::holding(kinds_of(*collection), elements)
            }
        }
    }
}

fn kinds_of(collection: Collection) -> Kinds {
    match collection {
        Collection::Array => Kinds::ARRAY,
        Collection::Object => Kinds::OBJECT,
        Collection::Set => Kinds::SET,
    }
}

fn element_of(holder: Type) -> Result<Type> {
    if !holder.kinds.overlaps(Kinds::COLLECTION) {
        return Err(Error::invalid(format!(
            "a value of the type {holder} has no fields or elements"
        )));
    }
    Ok(Type::new(holder.elements))
}

/// The elements do not count, since two empty collections are equal.
fn compare(left: Type, right: Type) -> Result<()> {
    if !left.kinds.overlaps(right.kinds) {
        return Err(Error::invalid(format!(
            "the two sides are never equal, since their types are {} and {}",
            left.kinds, right.kinds
        )));
    }
    Ok(())
}
