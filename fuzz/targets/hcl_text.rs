//! Formatting is idempotent, changes only spaces, and changes no value.
#![no_main]

use hcl_lang::syntax::Body;
use hcl_lang::{Evaluator, Scope, Sources, Value, format, limits};

libfuzzer_sys::fuzz_target!(|text: &str| krm_fuzz::with_stack(limits::STACK_BYTES, || check(text)));

fn check(text: &str) {
    let Some(values) = values_of(text) else {
        return assert!(format(text, false).is_err());
    };
    for normalises in [false, true] {
        let once = format(text, normalises).unwrap();
        assert_eq!(
            format(&once, normalises).as_ref(),
            Ok(&once),
            "formatted again\n{text:?}"
        );
        let visible = |text: &str| {
            text.replace([' ', '\t'], "")
                .replace(':', if normalises { "=" } else { ":" })
        };
        assert_eq!(visible(&once), visible(text), "other characters");
        assert_eq!(
            values_of(&once).as_ref(),
            Some(&values),
            "other values\n{text:?}\n{once:?}"
        );
    }
}

fn values_of(text: &str) -> Option<Vec<String>> {
    let (mut sources, mut values) = (Sources::default(), Vec::new());
    let mut faults = Vec::new();
    let body = sources
        .parse("main.hcl", text)
        .map_err(|fault| faults.push(fault))
        .ok();
    let mut scope = Scope::new();
    scope.define(
        "x",
        Value::object([("a", Value::tuple(["b".into(), true.into()]))]),
    );
    let (mut evaluator, mut bodies) = (Evaluator::new(), Vec::<&Body>::from_iter(&body));
    while let Some(body) = bodies.pop() {
        bodies.extend(body.blocks.iter().map(|block| &block.body));
        for attribute in &body.attributes {
            let (value, errors) = evaluator.evaluate(&attribute.value, &scope);
            values.push(format!("{value:?}"));
            faults.extend(errors);
            scope.define(attribute.name.clone(), value);
        }
    }
    for fault in faults.iter().take(20) {
        assert!(
            !sources.describe(fault).is_empty()
                && fault
                    .span
                    .is_none_or(|at| sources.excerpt(at).contains('^'))
        );
    }
    body.map(|_| values)
}
