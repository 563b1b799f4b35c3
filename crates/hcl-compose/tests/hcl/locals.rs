//! Locals and their scopes.

use crate::support::{assert_all_fatal, assert_gives};

#[test]
fn faults_are_fatal_even_in_unused_locals() {
    assert_all_fatal(
        r#"locals { p = 1 }; locals { p = 2 }  ->  local "p": duplicate local declaration
        locals { req = 1 }  ->  attempt to shadow variable; req
        locals { p = 1 }; group {; locals { p = 2 }; }  ->  attempt to shadow variable; p
        resource r {; locals { self = 1 }; body = {}; }  ->  attempt to shadow variable; self
        locals { p = true ? 1 : try(q, 2) }  ->  reference to non-existent variable; q
        group {; locals { p = 1 }; }; locals { q = p }  ->  reference to non-existent variable; p
        resources c {; locals { p = each.key }; for_each = []; template { body = {} }; }  ->  non-existent variable; each
        locals { p = p }  ->  cycle found: p → p
        group {; condition = false; locals {; q = p; p = q; }; }  ->  cycle found: p → q → p"#,
    );
}

#[test]
fn a_failed_local_keeps_what_did_not_fail() {
    assert_gives(
        r#"locals {; half = {now = 1, later = req.context.p, cut = "p${null}q"}; }
           resource r { body = {v = half.now} }; resource s { body = {v = half.cut} }"#,
        "{}",
        &[r#"resource r: {"v":1}"#, "deferred resource s"],
    );
}

#[test]
fn self_and_the_names_of_a_for_hide_locals() {
    assert_gives(
        "locals {; self = 1; outer = self; p = [for p in [2] : p]; }; resource r { body = {v = [outer, self.name, p]} }",
        "{}",
        &[r#"resource r: {"v":[1,"r",[2]]}"#],
    );
}

#[test]
fn a_chain_may_be_long() {
    let chain: String = (0..5000)
        .map(|n| format!("v{n} = v{} + 1;", n + 1))
        .collect();
    let source = format!("locals {{; {chain} v5000 = 0; }}; resource r {{ body = {{v = v0}} }}");
    assert_gives(&source, "{}", &[r#"resource r: {"v":5000}"#]);
}
