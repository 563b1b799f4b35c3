//! What is known of an unknown beyond its type.

use hcl_lang::{Evaluator, Scope, Sources, Type, Value};

use crate::support::check;

#[test]
fn some_unknowns_are_never_null() {
    check(
        r#"
        "p${u}" == null  ->  false
        (u + 1) != null  ->  true
        upper(u) != null  ->  true
        (u ? {p = 1} : {p = 2}) != null  ->  true
        (u ? "p" : null) != null  ->  unknown bool
        (u ? null : null) == null  ->  true
        tostring(u) != null  ->  unknown bool
        lookup(u ? {p = "q"} : {}, "p", null) != null  ->  unknown bool
        (u ? 1 : "p") == (u ? 1 : null)  ->  unknown bool"#,
    );
}

#[test]
fn a_number_has_a_range() {
    check(
        r#"
        (u ? 3 : 1) > 0  ->  true
        (u ? 3 : 1) >= 4  ->  false
        (u ? 3 : 1) == 0  ->  false
        (u ? 3 : 1) > 2  ->  unknown bool
        (u ? 3 : 1) >= 1  ->  unknown bool
        (u ? 3 : (u ? 5 : 4)) < (u ? 6 : 7)  ->  true
        u ? 2 : 2  ->  2
        (u ? 3 : tonumber(u)) > 0  ->  unknown bool
        (u ? 3 : 1) + 1 > 0  ->  unknown bool"#,
    );
}

#[test]
fn a_string_has_a_prefix() {
    check(
        r#"
        "p-${u}" == ""  ->  false
        "p-${u}q" == "p-"  ->  unknown bool
        startswith("p-${u}", "p-")  ->  true
        startswith("pe${u}", "pe")  ->  unknown bool
        startswith(format("p:%s", u), "q")  ->  false
        length("p-${u}") > 1  ->  true
        jsonencode({p = u}) != "[]"  ->  true"#,
    );
}

#[test]
fn a_collection_has_a_length() {
    check(
        r#"
        length(u ? ["p"] : ["q"])  ->  1
        length(u ? tolist(["p"]) : tolist(["p", "q"])) > 0  ->  true
        length(u ? tolist(["p"]) : tolist(["q"]))  ->  1
        length(toset(["p", upper(u)])) > 0  ->  true
        length(tolist(toset(["p", upper(u)])))  ->  unknown number
        keys(u ? {p = 1} : {p = 2})  ->  ["p"]
        try((u ? {p = 1} : {p = 2}).q, 3)  ->  3
        try(one(u ? [1, 2] : [3, 4]), 5)  ->  5
        length(formatlist("%s", [u, u]))  ->  2"#,
    );
}

#[test]
fn collections_keep_the_facts_of_their_elements() {
    check(
        r#"
        [for n in concat([1], [u ? 3 : 1]) : n > 0]  ->  [true,true]
        merge({p = u ? 3 : 1}, {q = 1}).p > 0  ->  true
        merge({p = u ? 3 : 1}, {p = tonumber(u)}).p > 0  ->  unknown bool
        element(values(tomap({p = u ? 3 : 1})), 0) > 0  ->  true
        contains(["p-${u}"], "q")  ->  false
        [u ? 3 : 1] == [0]  ->  false
        [for key, n in toset([u ? 3 : 1]) : n > 0][0]  ->  true
        [for key, n in toset([u ? 3 : 1]) : key > 0][0]  ->  unknown bool"#,
    );
}

#[test]
fn facts_do_not_make_a_value_larger() {
    assert!(size_of::<Value>() <= 32);
}

#[test]
fn an_unknown_equals_any_other_of_its_type_for_callers() {
    let body = Sources::default().parse("f", "a = [u ? 3 : 1]").unwrap();
    let mut scope = Scope::new();
    scope.define("u", Value::UNKNOWN);
    let (value, _) = Evaluator::new().evaluate(&body.attributes[0].value, &scope);
    assert_eq!(value, Value::tuple([Value::unknown(Type::Number)]));
}
