//! Each limit ends what passes it, with a message.

use hcl_lang::Sources;
use hcl_lang::limits::{MAX_DEPTH, MAX_EXPONENT, MAX_WEIGHT};

use crate::support::{on_large_stack, show, show_after};

const TOO_LARGE: &str =
    "stopped: A value is larger than 64 MiB, or nested more than 256 levels deep.";
const TOO_LONG: &str = "stopped: It takes more than 10000000 steps. Is a recursion endless?";
const MEGABYTE: &str = r#"indent(1048576, "\n")"#;

/// An expression, a million times.
fn often(expression: &str) -> String {
    format!("length([for i in range(1000) : length([for j in range(1000) : can({expression})])])")
}

#[test]
fn nesting_in_source() {
    on_large_stack(|| {
        let forms = [
            ("(", ")"),
            ("[", "]"),
            ("{k = ", "}"),
            ("-", ""),
            ("abs(", ")"),
            ("\"${", "}\""),
            ("", "[*]"),
        ];
        for (opening, closing) in forms
            .into_iter()
            .chain([("true ? 1 : ", ""), ("[for v in [1] : ", "]")])
        {
            let nest = |depth| {
                show(&format!(
                    "{}1{}",
                    opening.repeat(depth),
                    closing.repeat(depth)
                ))
            };
            assert!(!nest(MAX_DEPTH - 2).starts_with('s'), "{opening}{closing}");
            assert_eq!(
                nest(MAX_DEPTH),
                "syntax: Nesting too deep",
                "{opening}{closing}"
            );
        }
        let blocks = |depth| {
            Sources::default()
                .parse("f", &("b {\n".repeat(depth) + &"}\n".repeat(depth)))
                .err()
        };
        assert_eq!(blocks(MAX_DEPTH), None);
        assert_eq!(blocks(MAX_DEPTH + 1).unwrap().summary, "Nesting too deep");
    });
}

#[test]
fn a_long_chain_is_not_nesting() {
    assert_eq!(show(&["1"; 10_000].join(" + ")), "10000");
}

#[test]
fn nesting_in_values_and_types() {
    on_large_stack(|| {
        for wrap in ["[x]", "true ? null : [x]"] {
            let wrapped = |depth| show_after(&[vec!["1"], vec![wrap; depth]].concat(), "can(x)");
            assert_eq!(wrapped(MAX_DEPTH), "true", "{wrap}");
            assert_eq!(wrapped(MAX_DEPTH + 1), TOO_LARGE, "{wrap}");
        }
    });
}

#[test]
fn exponents() {
    assert_eq!(
        show(&format!("1e{MAX_EXPONENT} > 1e-{MAX_EXPONENT}")),
        "true"
    );
    for exponent in [MAX_EXPONENT + 1, -MAX_EXPONENT - 3, i64::MAX] {
        assert_eq!(
            show(&format!("1e{exponent}")),
            "syntax: Invalid number literal"
        );
        assert_eq!(
            show(&format!("tonumber(\"1e{exponent}\")")),
            "error: Invalid function argument"
        );
    }
    assert_eq!(show("1e6000 * 1e6000"), "error: Operation failed");
}

#[test]
fn ranges() {
    assert_eq!(show("length(range(1024))"), "1024");
    assert_eq!(show("range(1025)"), "error: Error in function call");
    assert_eq!(show("range(1e9000)"), "error: Error in function call");
}

#[test]
fn size_is_limited_and_try_does_not_catch_it() {
    assert_eq!(
        show(&format!(r#"try(indent({MAX_WEIGHT}, "\n"), 1)"#)),
        TOO_LARGE
    );
    let copies = |count| {
        show_after(
            &[MEGABYTE],
            &format!("try(length([for i in range({count}) : x]), 0)"),
        )
    };
    assert_eq!(copies(63), "63");
    assert_eq!(copies(64), TOO_LARGE);
    assert_eq!(
        show(&format!("setproduct({})", ["range(1000)"; 4].join(", "))),
        TOO_LARGE
    );
}

#[test]
fn doubling_ends() {
    let long_key = format!("{{({MEGABYTE}) = 1}}");
    for double in [
        "[x, x]",
        "{p = x, q = x}",
        "true ? null : [x, x]",
        "u ? [x, x] : null",
        "slice(tolist([[x, x]]), 0, 0)",
    ] {
        let shown = show_after(&[vec![&*long_key], vec![double; 80]].concat(), "1");
        assert!(
            [TOO_LARGE, TOO_LONG].contains(&&*shown),
            "{double}: {shown}"
        );
    }
}

#[test]
fn a_number_weighs_what_its_text_does() {
    assert_eq!(
        show_after(
            &["[for i in range(1000) : 1e9999]"],
            "length([x, x, x, x, x, x, x])"
        ),
        TOO_LARGE
    );
}

#[test]
fn nulls_cannot_multiply_a_large_type() {
    assert_eq!(
        show_after(
            &[&format!("{{({MEGABYTE}) = 1}}")],
            "try(tomap(merge({k = x}, {for i in range(100) : i => null})), 1)"
        ),
        TOO_LARGE
    );
}

#[test]
fn work_on_large_values_counts() {
    let keyed = format!("{{({MEGABYTE}) = u}}");
    for (large, work) in [
        (MEGABYTE, "x == x"),
        (MEGABYTE, "{}[x]"),
        (MEGABYTE, "{(x) = 1}"),
        (&keyed, "x == {}"),
    ] {
        assert_eq!(show_after(&[large], &often(work)), TOO_LONG, "{work}");
    }
}

#[test]
fn a_search_that_may_reread_the_text_for_each_match_ends() {
    assert_eq!(
        show_after(&[MEGABYTE], r#"length(regexall(" ", x))"#),
        TOO_LONG
    );
    assert_eq!(
        show_after(&[MEGABYTE], r#"try(replace(x, "/ /", ""), 1)"#),
        TOO_LONG
    );
}

#[test]
fn work_that_gives_no_text_counts() {
    let verbs = r#"join("", [for i in range(1000) : "%.1[1]s"])"#;
    assert_eq!(
        show_after(&[MEGABYTE], &format!("try(format({verbs}, x), 1)")),
        TOO_LONG
    );
}
