//! Small helpers for the syntax tree of the `cel` crate.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, EntryExpr, Expr};

pub(crate) fn node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

/// Replaces `argument` with `function(argument)`.
pub(crate) fn wrap_in_call(function: &str, argument: &mut IdedExpr) {
    *argument = node(Expr::Call(CallExpr {
        func_name: function.to_owned(),
        target: None,
        args: vec![std::mem::take(argument)],
    }));
}

pub(crate) fn name_of(expression: &IdedExpr) -> Option<&str> {
    match &expression.expr {
        Expr::Ident(name) => Some(name),
        _ => None,
    }
}

/// The text of a chain of names, such as `google.protobuf.Timestamp`.
pub(crate) fn dotted_name(expression: &IdedExpr) -> Option<String> {
    match &expression.expr {
        Expr::Ident(name) => Some(name.clone()),
        Expr::Select(select) if !select.test => {
            Some(dotted_name(&select.operand)? + "." + &select.field)
        }
        _ => None,
    }
}

pub(crate) fn children(expression: &mut IdedExpr) -> Vec<&mut IdedExpr> {
    match &mut expression.expr {
        Expr::Call(call) => {
            let target = call.target.as_deref_mut();
            target.into_iter().chain(&mut call.args).collect()
        }
        Expr::Comprehension(fold) => vec![
            &mut fold.iter_range,
            &mut fold.accu_init,
            &mut fold.loop_cond,
            &mut fold.loop_step,
            &mut fold.result,
        ],
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Map(map) => map
            .entries
            .iter_mut()
            .flat_map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(entry) => vec![&mut entry.key, &mut entry.value],
                EntryExpr::StructField(field) => vec![&mut field.value],
            })
            .collect(),
        Expr::Select(select) => vec![&mut select.operand],
        Expr::Ident(_) | Expr::Literal(_) | Expr::Struct(_) | Expr::Unspecified => Vec::new(),
    }
}
