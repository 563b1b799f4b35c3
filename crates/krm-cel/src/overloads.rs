//! Calls whose arguments have types that no overload takes, such as `has(x.y) != 'true'`.

use cel::common::ast::operators;

use crate::types::{BOOL, NULL, STRING, Type, is_among};

/// The types of which our checker is as certain as the real one.
const PLAIN_TYPES: &str = "bool bytes double int list map string uint";
/// As those, but they may be null.
const NULLABLE_TYPES: &str = "optional_type type AdmissionRequest GroupVersion Namespace NamespaceMetadata \
                              Quantity UserInfo";
const SAME_TYPE_OPERATORS: &str =
    "_==_ _!=_ _+_ _-_ _*_ _/_ _%_ compareTo isGreaterThan isLessThan";
/// The methods that take only strings, as their receiver and as their first argument.
const STRING_METHODS: &str = "contains endsWith find findAll lowerAscii matches replace split \
                              startsWith trim upperAscii";

/// Why the real checker would refuse a call. `arguments` start with the receiver of a method.
pub(crate) fn argument_fault(function: &str, arguments: &[Type]) -> Option<String> {
    let is_wrong = match (function, arguments) {
        (_, [left, right]) if is_among(SAME_TYPE_OPERATORS, function) => clash(left, right),
        (
            operators::LESS
            | operators::LESS_EQUALS
            | operators::GREATER
            | operators::GREATER_EQUALS,
            [left, right],
        ) => {
            let has_no_order = |side: &Type| is_among("list map Quantity", side.name());
            has_no_order(left)
                || has_no_order(right)
                || (clash(left, right) && !(is_number(left) && is_number(right)))
        }
        ("bool" | "double" | "int" | "string", [Type::Holding(..) | Type::Scalar("Quantity")]) => {
            true
        }
        (operators::IN, [member, Type::Holding("list", element)]) => clash(member, element),
        (operators::IN, [_, holder]) => {
            is_certain(holder) && !["list", "map"].contains(&holder.name())
        }
        (operators::LOGICAL_AND | operators::LOGICAL_OR | operators::LOGICAL_NOT, all) => {
            all.iter().any(|operand| clash(operand, &BOOL))
        }
        (operators::CONDITIONAL, [test, first, second]) => {
            clash(test, &BOOL) || clash(first, second)
        }
        (_, all) if is_among(STRING_METHODS, function) => {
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
        (&NULL, other) | (other, &NULL) => is_among(PLAIN_TYPES, other.name()),
        _ => is_certain(left) && is_certain(right) && left.name() != right.name(),
    }
}

fn is_certain(found: &Type) -> bool {
    is_among(PLAIN_TYPES, found.name()) || is_among(NULLABLE_TYPES, found.name())
}

fn is_number(found: &Type) -> bool {
    is_among("double int uint", found.name())
}

fn described(found: &Type) -> String {
    match found {
        Type::Holding(name, held) => format!("{name} of {}", described(held)),
        _ => found.name().to_owned(),
    }
}
