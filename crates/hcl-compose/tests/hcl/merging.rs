//! Several blocks that write to one place.

use hcl_compose::overlay;
use hcl_lang::functions::from_json;

use crate::support::{assert_fatal, assert_gives, lines, run};

fn both(label: &str, first: &str, second: &str) -> String {
    format!("composite {label} {{ body = {first} }}\ncomposite {label} {{ body = {second} }}\n")
}

#[test]
fn statuses_merge_by_key_and_agree_as_json() {
    assert_gives(
        &both(
            "status",
            "{o = {p = 1}, l = [1], n = null}",
            "{o = tomap({q = 2}), l = toset([1.0]), n = tostring(null)}",
        ),
        "{}",
        &[r#"status: {"l":[1],"n":null,"o":{"p":1,"q":2}}"#],
    );
}

#[test]
fn a_conflict_names_its_key() {
    for (first, second, part) in [
        ("1", "2", "values for key o.k not equal"),
        ("[{p = 1}]", "[{q = 1}]", "values for key o.k not equal"),
        ("1", r#""1""#, "type mismatch for key o.k"),
        ("{}", "null", "type mismatch for key o.k"),
    ] {
        let status = both(
            "status",
            &format!("{{o = {{k = {first}}}}}"),
            &format!("{{o = {{k = {second}}}}}"),
        );
        assert_fatal(&status, "{}", &format!("unify composite status: {part}"));
        let contexts = [first, second]
            .map(|value| format!(r#"context {{; key = "o"; value = {{k = {value}}}; }};"#));
        assert_fatal(&contexts.concat(), "{}", &format!("unify context: {part}"));
    }
}

#[test]
fn blocks_do_not_see_each_other() {
    assert_gives(
        r#"context {; key = "k"; value = 2; }; composite status { body = req.context }"#,
        r#"{"context": {"k": 1}}"#,
        &[r#"status: {"k":1}"#, "context k: 2"],
    );
}

#[test]
fn connection_details_agree_as_bytes() {
    let same = both("connection", r#"{p = "/w=="}"#, r#"{p = "/x\n==", q = ""}"#);
    assert_gives(&same, "{}", &[r"connection p: \xff", "connection q: "]);
    let different = both("connection", r#"{p = "/w=="}"#, r#"{p = "AA=="}"#);
    assert_fatal(
        &different,
        "{}",
        "unify composite connection: values for key p not equal",
    );
}

#[test]
fn a_value_that_is_not_base64_drops_its_whole_block() {
    let outcome = run(
        &both(
            "connection",
            r#"{good = "eA==", bad = "eA"}"#,
            r#"{other = "eA=="}"#,
        ),
        "{}",
    )
    .unwrap();
    assert_eq!(
        lines(&outcome),
        ["connection other: x", "deferred composite-connection bad"]
    );
    assert_eq!(outcome.deferred[0].reason, "bad-secret");
    assert_eq!(
        outcome.warnings,
        [r#"<nil>: connection secret key "bad" not in base64 format"#]
    );
}

#[test]
fn an_overlay_merges_objects_and_replaces_the_rest() {
    let [under, over, merged] = [
        r#"{"o":{"p":1},"l":[1,2]}"#,
        r#"{"o":{"q":2},"l":[3]}"#,
        r#"{"o":{"p":1,"q":2},"l":[3]}"#,
    ]
    .map(|json| from_json(json).unwrap());
    assert_eq!(overlay(&under, &over), merged);
}
