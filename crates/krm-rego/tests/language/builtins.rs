//! Numbers and built-ins, mostly where the obvious answer is not OPA's.

use krm_rego::Version::V1;

use crate::assert_values;

/// Compares as text, since the spelling of a number shows in messages.
#[track_caller]
fn assert_printed(cases: &[(&str, &str)]) {
    for (term, printed) in cases {
        let rules = format!("r := sprintf(\"%v\", [[{term}]])");
        assert_values(V1, &[(&rules, &format!("`[{printed}]`"))]);
    }
}

#[test]
fn decimals_are_calculated_as_in_opa() {
    assert_printed(&[
        ("0.1 + 0.2, 0.1 + 0.2 > 0.3, 1.0 == 1", "0.3, false, true"),
        (
            "1 / 3, 2 / 3 * 3, 1e-7 * 1",
            "0.33333333333333333334, 2, 1e-07",
        ),
        ("9223372036854775807 + 1, 7.0 % 2", "9223372036854775808, 1"),
        (
            "sum([1.1, 2.2, 3.3]), round(-2.5), abs(-1.50)",
            "6.6000000000000000003, -3, 1.5",
        ),
        (
            r#"units.parse("100m") + units.parse("200m") == units.parse("300m")"#,
            "true",
        ),
        (
            r#"units.parse("1.5Ki"), units.parse_bytes("1.001k"), to_number("007") + 1"#,
            "1536, 1001, 8",
        ),
    ]);
}

#[test]
fn strings_and_formats_follow_go() {
    assert_printed(&[
        (
            r#"upper("ßa"), indexof_n("éaaa", "aa"), split("", "")"#,
            r#""ßA", [1, 2], []"#,
        ),
        (
            r#"sprintf("%d|%5.2f|%#x|%s", [1.0, 3.14159, 255])"#,
            r#""%!d(float64=1)| 3.14|0xff|%!s(MISSING)""#,
        ),
        (
            r#"regex.split("a*", "baaac"), regex.is_valid("a**"), regex.is_valid("a*?")"#,
            r#"["b", "c"], false, true"#,
        ),
        (
            r#"glob.match("*", [], "a.b"), glob.match("*", null, "a.b")"#,
            "false, true",
        ),
        (
            r#"time.parse_ns("RFC822", "02 Jan 06 15:04 GMT+3"), hex.decode("61ff")"#,
            r#"1136214240000000000, "a\xff""#,
        ),
        (r#"base64.encode(base64.decode("//4="))"#, r#""//4=""#),
        (
            r#"yaml.marshal({"a10": "yes", "a9": [1, "a: b"]})"#,
            r#""a9:\n- 1\n- 'a: b'\na10: \"yes\"\n""#,
        ),
        (
            r#"yaml.unmarshal("a: 010\nb: no\na: 011")"#,
            r#"{"a": 9, "b": false}"#,
        ),
        (
            r#"time.format([0, "Asia/Kolkata", "RFC822"])"#,
            r#""01 Jan 70 05:30 IST""#,
        ),
        (
            r#"net.cidr_contains("10.0.0.0/8", "::ffff:10.0.0.1")"#,
            "true",
        ),
    ]);
}

#[test]
fn a_bad_argument_is_undefined() {
    for term in [
        "1 / 0",
        "7.5 % 2",
        "input.text + 1",
        "count(input.none)",
        "max([])",
        "object.get(input.list, 0, 0)",
        r#"to_number("1Gi")"#,
        r#"json.marshal([to_number("007")])"#,
        r#"regex.match("(", "a")"#,
        r#"json.unmarshal("1 2")"#,
    ] {
        assert_values(V1, &[(&format!("r := {term}"), "undefined")]);
    }
}
