//! How scalars are typed, and when new strings are quoted.

use krm_yaml::{Kind, Node};

use crate::{edited, node, set};

#[test]
fn plain_scalars_are_typed_as_go_types_them() {
    let table = [
        (Kind::Null, "~ null NULL"),
        (Kind::Bool, "true False TRUE"),
        (
            Kind::Int,
            "+1 010 0x1F 0X1F 0b11 0o17 1_000 1_ -_1 18446744073709551615",
        ),
        (
            Kind::Float,
            "1. .5 1.10 1_0.5 .inf -.Inf .NaN 08 1e3 12e03 18446744073709551616",
        ),
        (
            Kind::String,
            "yes off y 22:22 2024-01-02 500m 1.2.3 _1 inf -inf +nan tRue 0x 1e 1e999 . +",
        ),
    ];
    for (kind, texts) in table {
        texts
            .split(' ')
            .for_each(|text| assert_eq!(node(text).view().kind(), kind, "{text}"));
    }
    assert_eq!(
        node("[010, 0x1F, -0b11, 1_000]")
            .view()
            .decode::<Vec<i64>>()
            .unwrap(),
        [8, 31, -3, 1000]
    );
    assert_eq!(node("[!!str 5, !!int '5', !Ref 5]"), node("['5', 5, '5']"));
}

#[test]
fn a_string_is_quoted_if_any_reader_would_mistake_it() {
    let quoted = "true null ~ yes Off y N 010 0o17 -_1 1. 08 12e03 1e999 22:22 1:30.5 2024-01-02 2024-1-2 \
                  2024-01-02T03:04:05Z = << -flag *x ... a: 0x1FFFFFFFFFFFFFFFFFF 0_";
    for text in quoted.split(' ').chain(["", " a", "a: b", "a #b"]) {
        assert_eq!(set("", "k", text), format!("k: \"{text}\"\n"));
    }
    for text in "500m 128Mi 1.2.3 10.0.0.1 80:80 _1 inf yEs a:b a#b café 2024-01-02-rc".split(' ')
    {
        assert_eq!(set("", "k", text), format!("k: {text}\n"));
    }
}

#[test]
fn text_with_line_breaks_is_a_literal_block() {
    assert_eq!(set("", "k", "a\nb"), "k: |-\n  a\n  b\n");
    assert_eq!(set("", "k", "a\n\n"), "k: |+\n  a\n\n");
    assert_eq!(set("", "k", "\ta\n"), "k: |2\n  \ta\n");
    assert_eq!(set("", "k", "a\r\n\u{2028}"), "k: \"a\\r\\n\\u2028\"\n");
}

#[test]
fn floats_are_floats_to_every_reader() {
    assert_eq!(
        Node::encode(&[2.0, 1e21, 1e-7, f64::INFINITY])
            .unwrap()
            .to_yaml()
            .unwrap(),
        "- 2.0\n- 1.0e+21\n- 1.0e-7\n- .inf\n"
    );
}

#[test]
fn plain_text_is_typed_as_it_reads() {
    assert_eq!(set("k: old\n", "k", Node::plain("yes")), "k: yes\n");
    assert_eq!(set("k: old\n", "k", Node::plain("[a]")), "k: \"[a]\"\n");
}

#[test]
fn set_string_quotes_what_kubernetes_would_misread() {
    assert_eq!(set("k: on\n", "k", "on"), "k: on\n");
    assert_eq!(
        edited("k: on\n", |root| root
            .get_mut("k")
            .unwrap()
            .set_string("on")),
        "k: \"on\"\n"
    );
}

#[test]
fn wide_integers_are_not_rounded_together() {
    assert_ne!(
        node("123456789012345678901234"),
        node("123456789012345678901235")
    );
}

#[test]
fn values_that_are_spelled_nearly_alike_are_compared_as_data() {
    let equal = |a: &str, b: &str| {
        let (a, b) = (Node::parse(a).unwrap(), Node::parse(b).unwrap());
        assert_eq!(a == b, b == a);
        a == b
    };
    for (a, b) in [
        ("[1]", "['1']"),
        ("[1]", "[!!str 1]"),
        ("[a, b]", "{a: b}"),
        ("[[a], b]", "[[a, b]]"),
        ("[a]", "[a, b]"),
        ("[&x 1, &y 2, *x]", "[&x 1, &y 2, *y]"),
        ("{<<: {a: 1}}", "{'<<': {a: 1}}"),
        ("- |\n  a\n", "- |-\n  a\n"),
    ] {
        assert!(!equal(a, b) && equal(a, a) && equal(b, b), "{a} and {b}");
    }
    assert!(equal("[&x 1, *x, a]", "- 0x1\n- 1\n- 'a'"));
}
