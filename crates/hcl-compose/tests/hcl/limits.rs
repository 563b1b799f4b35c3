//! The limits of a whole program. Those of one expression are tested with the language.

use hcl_compose::MAX_RESOURCES;
use hcl_lang::limits::MAX_DEPTH;

use crate::support::{assert_fatal, assert_gives, on_large_stack};

#[test]
fn one_resource_too_many() {
    let source = format!(
        "locals {{ none = {{}} }}; resource extra {{ body = none }};\
         resources c {{; for_each = flatten([for i in range({}) : thousand]); template {{ body = none }}; }};\
         locals {{ thousand = range(1000) }}",
        MAX_RESOURCES / 1000
    );
    assert_fatal(&source, "{}", "too many resources; The limit is 100000.");
}

#[test]
fn groups_nest_up_to_the_limit() {
    on_large_stack(|| {
        let nest = |depth| {
            format!(
                "{}resource r {{ body = {{}} }};{}",
                "group {;".repeat(depth),
                "};".repeat(depth)
            )
        };
        assert_gives(&nest(MAX_DEPTH - 1), "{}", &["resource r: {}"]);
        assert_fatal(&nest(MAX_DEPTH), "{}", "Nesting too deep");
    });
}

#[test]
fn recursion_that_branches_runs_out_of_steps() {
    on_large_stack(|| {
        let source = r#"function g {; arg s {}; body = [s == s, can(invoke("g", {s = s})), can(invoke("g", {s = s}))]; }
            locals { v = invoke("g", {s = indent(1e6, "\n")}) }"#;
        assert_fatal(source, "{}", "Is a recursion endless?");
    });
}

#[test]
fn locals_that_double_end() {
    let chain: String = (0..64)
        .map(|n| format!("v{} = [v{n}, v{n}];", n + 1))
        .collect();
    assert_fatal(
        &format!("locals {{; v0 = 1; {chain} }}"),
        "{}",
        "larger than 64 MiB",
    );
}

#[test]
fn what_goes_into_the_answer_counts() {
    let source = r#"locals { s = indent(1e6, "\n") }; resources c {; for_each = range(1000); template { body = {s = s} }; }"#;
    assert_fatal(source, "{}", "steps");
}

#[test]
fn all_constants_share_one_budget() {
    let costly = format!(
        r#"[for s in ["{}"] : [for i in [{}] : s == s]]"#,
        " ".repeat(64_000),
        ["0"; 4000].join(",")
    );
    let functions =
        |count| {
            String::from_iter((0..count).map(|n| {
                format!("function g{n} {{; arg p {{ default = {costly} }}; body = 1; }};")
            }))
        };
    assert_gives(&functions(2), "{}", &[]);
    assert_fatal(&functions(3), "{}", "steps");
}
