//! Negation, patterns, loops, the order of statements, and `with`.

use krm_rego::Version::V1;

use crate::assert_values;

#[test]
fn only_the_outermost_part_of_a_statement_is_negated() {
    assert_values(
        V1,
        &[
            ("r if not input.absent", "true"),
            ("r if not input.absent == 1", "true"),
            ("r if not lower(input.list)", "true"),
            ("r if not input.absent != 1", "undefined"),
            ("r if not count(input.absent) == 1", "undefined"),
            ("r if not input.list[input.absent]", "undefined"),
            ("r if not [input.absent] == [1]", "undefined"),
            ("f(x) if x == 1\nr if not f(input.absent)", "undefined"),
            (
                "import future.keywords.not\nf(x) if x == 1\nr if not f(input.absent)",
                "true",
            ),
        ],
    );
}

#[test]
fn a_pattern_fits_only_a_value_of_its_shape() {
    assert_values(
        V1,
        &[
            (r#"r := x if { {"list": x} = input }"#, "undefined"),
            (
                r#"r := x if { {"list": [_, x], "text": _, "none": _} = input }"#,
                "2",
            ),
            ("f({\"text\": x}) := x\nr := f(input)", "undefined"),
            ("r := [x, y] if [x, 1] = [2, y]", "[2, 1]"),
            ("r if [x, x] = input.list", "undefined"),
            (
                "r contains [k, v] if some k, [v] in [[1], 2, [3, 4]]",
                "{[0, 1]}",
            ),
            ("r contains x if { {[1, 2], [3, 4]}[[x, 2]] }", "{1}"),
            (r#"r := i if walk(input, [["list", i], 2])"#, "1"),
        ],
    );
}

#[test]
fn a_statement_waits_for_its_variables() {
    assert_values(
        V1,
        &[
            ("r := y if { y := x + 1; x = 1 }", "2"),
            ("r := y if { y := [x | x := input.list[i]]; i = 1 }", "[2]"),
            (
                "r := y if { y := [x | x := input.list[i]]; i := 1 }",
                "[1, 2]",
            ),
            ("q := 1\nr := q if q := 2", "2"),
            ("q := 1\nr if q = 2", "undefined"),
        ],
    );
}

#[test]
fn every_needs_a_collection() {
    assert_values(
        V1,
        &[
            ("r if every i, x in input.list { x == i + 1 }", "true"),
            ("r if every x in input.list { x == 1 }", "undefined"),
            ("r if every x in [] { x }", "true"),
            ("r if every x in input.text { x }", "undefined"),
            ("r if every x in input.absent { x }", "undefined"),
        ],
    );
}

#[test]
fn with_holds_for_one_statement() {
    assert_values(
        V1,
        &[
            (
                "q := input.text\nr := [a, b, c] if { a := q; b := q with input.text as 1; c := q }",
                r#"["x", 1, "x"]"#,
            ),
            (
                "z.a := 1\nz.b := 2\nr := x if x := z with z.a as 5",
                r#"{"a": 5, "b": 2}"#,
            ),
            ("r := x if x := count([1]) with count as 7", "7"),
            (
                "f(x) := count(x) + 1\nr := x if x := count([1]) with count as f",
                "2",
            ),
            ("r if true with input as input.absent", "undefined"),
        ],
    );
}

#[test]
fn text_with_two_readings_is_read_as_in_opa() {
    assert_values(
        V1,
        &[
            ("r := [a | b] if { a := {1}; b := {2} }", "[{1}]"),
            ("r := [a | b, 1] if { a := {1}; b := {2} }", "[{1, 2}, 1]"),
            ("r if {1, 2}[1]", "true"),
            ("r if { false }", "undefined"),
            ("r := x if {\nx := 3\n-2\n}", "1"),
            ("not.a := 1\nr := data.p.not.a", "1"),
            (
                r#"r := $"{input.list} \{ {input.absent} {1.50}""#,
                r#""[1, 2] { <undefined> 1.50""#,
            ),
        ],
    );
}
