//! What is refused when a policy loads.

use krm_rego::Version::V1;

use crate::compile;

#[test]
fn a_fault_is_named_with_its_line() {
    for (rules, line, said) in [
        ("r if {\ntrue\nx > 1\n}", 4, "var x is unsafe"),
        ("r if not input.list[_] == 5", 2, "var _ is unsafe"),
        (
            "r if not startswith(input.list[i], \"a\")",
            2,
            "var i is unsafe",
        ),
        ("r contains x if true", 2, "var x is unsafe"),
        ("r if { x := 1; x := 2 }", 2, "assigned or declared above"),
        ("r if { x == 1; x := 1 }", 2, "used above"),
        ("a if b\nb if a", 2, "recursive: a needs b needs a"),
        ("r := data.p[input.text]", 2, "recursive"),
        (
            "\nr := io.jwt.decode(\"a\")",
            3,
            "undefined function io.jwt.decode",
        ),
        ("r := re_match(\"a\", \"a\")", 2, "only Rego v0"),
        ("f(x) := x\nr := f", 3, "must be called"),
        ("r := 1\nr contains 2", 3, "conflict"),
        ("default r := 1\ndefault r := 2", 3, "two default rules"),
        ("q := {}\nr if q with q.a as 1", 3, "only a part"),
        ("r { true }", 2, "write `if`"),
        ("r if {\nx := [1,\n2 3]\n}", 4, "expected `,` or `]`"),
        ("r := \"\\d\"", 2, "unknown escape"),
    ] {
        let error = compile(rules, V1).err().expect(rules);
        assert!(error.to_string().contains(said), "{rules}: {error}");
        assert_eq!(error.place().unwrap().line, line, "{rules}");
    }
}

#[test]
fn a_module_that_is_cut_anywhere_loads_or_names_a_line() {
    let rules =
        "import input.list as l\nr[k].é contains $\"é{x}\" if { some k, x in l; not -x == .5e1 }";
    for text in [rules.to_owned(), rules.replace(".é", "[`é`]")] {
        for (end, _) in text.char_indices() {
            let error = compile(&text[..end], V1).err();
            assert!(
                error.is_none_or(|error| error.place().is_some()),
                "{}",
                &text[..end]
            );
        }
    }
}
