//! What must hold for the repairs. This is a module of `rego`, so that it sees them.

use regorus::unstable::{self as ast, Parser};
use regorus::{Source, Value};

use super::module::{Module, Syntax};
use super::repairs::{self, parenthesis, several_bodies, unknown_names};
use super::tokens::tokens;
use super::tree::{self, Node};

/// The parser of `regorus` takes twice as long for each level of brackets.
const MAX_DEPTH: isize = 6;

pub(crate) fn check_module(rules: &str) {
    let text = format!("package rule\nimport future.keywords\n{rules}");
    let separated = parenthesis::repair(&text);
    let split = several_bodies::repair(&separated);
    assert_eq!(line_count(&split), line_count(&text), "lines\n{split}");
    if text.contains('\0') {
        assert!(Module::parse("rego", &text, Syntax::V0).is_err(), "NUL");
        return;
    }
    if depth(&text) > MAX_DEPTH {
        return;
    }

    for syntax in [Syntax::V0, Syntax::V1] {
        let repaired = Module::parse("rego", &text, syntax);
        if let Some(tree) = parse(&split, syntax)
            && several_bodies::line_without_head(&tree).is_some()
        {
            assert!(repaired.is_err(), "a body without a head\n{split}");
            continue;
        }
        // A `(` that starts a line inside a value is an error in OPA too, so that repair may refuse.
        if let Err(error) = &repaired {
            assert!(parse(&separated, syntax).is_none(), "broken\n{error}");
            assert!(parse(&split, syntax).is_none(), "broken\n{error}");
        }
        let Ok(module) = repaired else {
            continue;
        };
        let new = &module.text;
        assert_eq!(line_count(new), line_count(&text), "lines\n{new}");
        let before = parse(&split, syntax).expect("the last repair needs a tree");
        assert_eq!(
            rule_lines(&module.tree),
            rule_lines(&before),
            "rules\n{new}"
        );
        assert_eq!(negations(&module.tree), negations(&before), "`not`\n{new}");

        let again = Module::parse("rego", new, syntax).expect("a repaired module parses");
        assert_eq!(&again.text, new, "repaired twice");
        // It may refuse the module, but must say where.
        if let Err(fault) = unknown_names::check(&again, &[module], syntax) {
            assert!(fault.starts_with("line "), "{fault}");
        }
    }
}

pub(crate) fn check_format(format: &str) {
    let &(_, _, sprintf) = repairs::builtins(Syntax::V1)
        .find(|(name, ..)| *name == "sprintf")
        .unwrap();
    let arguments: Vec<Value> = vec!["é".into(), (-7_i64).into(), 1.5.into(), Value::Null];
    let printed = sprintf(&[format.into(), arguments.into()]);
    assert!(printed.is_some(), "an undefined message drops a violation");
    let escaped = format.replace('%', "%%");
    let printed = sprintf(&[escaped.into(), Value::new_array()]);
    assert_eq!(printed, Some(format.into()), "escaped");
}

/// Without the repairs.
fn parse(text: &str, syntax: Syntax) -> Option<ast::Module> {
    let source = Source::from_contents("rego".to_owned(), text.to_owned()).ok()?;
    let mut parser = Parser::new(&source).ok()?;
    parser.set_max_col(repairs::long_lines::LIMITS.max_col);
    if syntax == Syntax::V1 {
        parser.enable_rego_v1().ok()?;
    }
    parser.parse().ok()
}

fn line_count(text: &str) -> usize {
    text.matches('\n').count()
}

fn depth(text: &str) -> isize {
    let (mut depth, mut deepest) = (0, 0);
    for token in tokens(text) {
        depth += token.nesting();
        deepest = deepest.max(depth);
    }
    deepest
}

fn rule_lines(module: &ast::Module) -> Vec<u32> {
    let names = module.policy.iter().map(|rule| tree::rule_name(rule));
    names.map(|name| name.span().line).collect()
}

/// Whether each rule has a negation.
fn negations(module: &ast::Module) -> Vec<bool> {
    let is_negation = |node: &Node<'_>| match node {
        Node::Statement(statement) => matches!(statement.literal, ast::Literal::NotExpr { .. }),
        Node::Expression(_) => false,
    };
    let rules = module.policy.iter();
    rules
        .map(|rule| tree::nodes(rule).iter().any(is_negation))
        .collect()
}
