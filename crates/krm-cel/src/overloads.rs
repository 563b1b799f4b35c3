//! Calls whose arguments have types that no overload takes, such as `has(x.y) != 'true'`.

use cel::common::ast::operators;

use crate::types::{BOOL, STRING, Type};

const NUMBERS: [&str; 3] = ["double", "int", "uint"];
/// The types of which our checker is as certain as the real one.
const PLAIN_TYPES: &str = "bool bytes double int list map optional_type string uint Quantity";
/// The methods that take only strings, as their receiver and as their first argument.
const STRING_METHODS: &str = "contains endsWith find findAll lowerAscii matches replace split \
                              startsWith trim upperAscii";

/// Why the real checker would refuse a call. `arguments` start with the receiver of a method.
pub(crate) fn argument_fault(function: &str, arguments: &[Type]) -> Option<String> {
    let is_wrong = match (function, arguments) {
        (operators::EQUALS | operators::NOT_EQUALS | operators::ADD, [left, right]) => {
            clash(left, right)
        }
        (
            operators::LESS
            | operators::LESS_EQUALS
            | operators::GREATER
            | operators::GREATER_EQUALS,
            [left, right],
        ) => clash(left, right) && !(is_number(left) && is_number(right)),
        (operators::IN, [member, Type::Holding("list", element)]) => clash(member, element),
        (operators::IN, [_, holder]) => {
            is_plain(holder) && !["list", "map"].contains(&holder.name())
        }
        (operators::LOGICAL_AND | operators::LOGICAL_OR | operators::LOGICAL_NOT, all) => {
            all.iter().any(|operand| clash(operand, &BOOL))
        }
        (operators::CONDITIONAL, [test, first, second]) => {
            clash(test, &BOOL) || clash(first, second)
        }
        (_, all) if STRING_METHODS.split(' ').any(|name| name == function) => {
            all.iter().take(2).any(|operand| clash(operand, &STRING))
        }
        _ => false,
    };
    is_wrong.then(|| {
        let names: Vec<_> = arguments.iter().map(described).collect();
        let function = function.trim_matches(['_', '@']);
        format!("`{function}` has no overload for ({})", names.join(", "))
    })
}

fn clash(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Holding(name, held), Type::Holding(other_name, other_held))
            if name == other_name =>
        {
            clash(held, other_held)
        }
        _ => is_plain(left) && is_plain(right) && left.name() != right.name(),
    }
}

fn is_plain(found: &Type) -> bool {
    PLAIN_TYPES.split(' ').any(|name| name == found.name())
}

fn is_number(found: &Type) -> bool {
    NUMBERS.contains(&found.name())
}

fn described(found: &Type) -> String {
    match found {
        Type::Holding(name, held) => format!("{name} of {}", described(held)),
        _ => found.name().to_owned(),
    }
}
