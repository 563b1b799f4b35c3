//! Bad input, and the limits.

use krm_yaml::limits::MAX_DEPTH;
use krm_yaml::{Input, Node, Sequence};

fn refusal(input: impl Into<Input>) -> String {
    Node::parse(input).unwrap_err().to_string()
}

#[test]
fn an_error_has_the_file_line_and_column_in_characters() {
    assert!(
        refusal(Input::named("app.yaml", "a: 1\né: b: c\n"))
            .starts_with("app.yaml:2:5: invalid YAML: ")
    );
    assert!(refusal("\u{feff}*a").starts_with("line 1, column 1: "));
}

#[test]
fn common_slips_get_advice() {
    let table: [(&[u8], &str); 9] = [
        (b"a:\n\tb: 1\n", "tab"),
        (b"{{- if .Values.x }}\na: 1\n", "template"),
        (b"host: *.example.org\n", "quote a value"),
        (b"\xff\xfea\0:\0", "UTF-16"),
        (
            b"a: caf\xe9\n",
            "line 1, column 7: the text is not valid UTF-8",
        ),
        ("a: [x\n\u{feff}]".as_bytes(), "lone byte order mark"),
        (b"a: 1\rb: 2\r", "carriage return"),
        (
            "a: x\u{2028}y".as_bytes(),
            "write \\u2028 inside double quotes",
        ),
        (
            b"a: 1\n---\nb: 2\n",
            "line 2, column 1: expected one YAML document",
        ),
    ];
    for (input, advice) in table {
        assert!(refusal(input).contains(advice), "{}", refusal(input));
    }
}

#[test]
fn what_go_accepts_is_accepted() {
    assert_eq!(
        Node::parse("args: [\n  a\n]\nb: \"x\"# note\n").unwrap(),
        Node::parse("{args: [a], b: x}").unwrap()
    );
}

#[test]
fn nesting_is_limited() {
    let flow = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    let mut deepest = Node::parse(flow(MAX_DEPTH)).unwrap();
    crate::external::touch_everything(&mut deepest);
    assert_eq!(Node::parse(deepest.to_yaml().unwrap()).unwrap(), deepest);
    for text in [
        flow(MAX_DEPTH + 1),
        flow(100_000),
        "- ".repeat(100_000),
        "- ".repeat(200) + &flow(200),
    ] {
        assert!(refusal(text).contains("more than 255 levels"));
    }
    assert!(
        refusal(format!(
            "a: &x {}\nb: {}",
            flow(200),
            flow(200).replace("[]", "[*x]")
        ))
        .contains("`*x` expanded")
    );
}

#[test]
fn nesting_by_code_is_limited_too() {
    let deep = (0..=MAX_DEPTH).fold(Node::null(), |inner, _| Sequence::from_iter([inner]).into());
    assert!(
        deep.to_yaml()
            .unwrap_err()
            .to_string()
            .contains("more than 255 levels")
    );
    assert!(
        Node::null()
            .set_at("a.".repeat(100_000).as_str(), 1)
            .is_err()
    );
}

#[test]
fn alias_expansion_is_limited() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    assert!(
        refusal("a0: &a0 x\n".to_owned() + &(1..=10).map(level).collect::<String>())
            .contains("aliases expand to more than")
    );
    assert!(
        refusal(format!(
            "- &a {}\n{}",
            "x".repeat(1 << 20),
            "- *a\n".repeat(1000)
        ))
        .contains("aliases expand")
    );
    assert!(refusal("&a [*a]").contains("inside its own anchor"));
}

#[test]
fn comments_without_a_space_are_limited() {
    assert!(Node::parse("- 'a'# note\n".repeat(64)).is_ok());
    assert!(refusal("- 'a'# note\n".repeat(65)).contains("comments must be separated"));
}

#[test]
fn a_comment_with_no_space_before_it_hides_no_forbidden_character() {
    for character in ['\u{1}', '\u{1b}', '\u{ffff}'] {
        assert_eq!(
            refusal(format!("a: 'x'#  {character}\n")),
            refusal(format!("a: 'x' # {character}\n"))
        );
    }
}
