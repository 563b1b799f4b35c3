//! Source text, templates and places.

use hcl_lang::Sources;

use crate::support::check;

#[test]
fn operators_bind_in_order() {
    check(
        r#"
        2 + 3 * 4 - 6 / 3 % 2  ->  14
        20 - 5 - 3  ->  12
        -[4][0] < 1 == true || false && false  ->  true
        false ? 1 : true ? 2 : 3  ->  2
        [for n-1 in [8] : n-1]  ->  [8]
        0042 + 1E2 /* between */ + 25e-1 # after  ->  144.5"#,
    );
}

#[test]
fn line_breaks_count_only_in_bodies_and_objects() {
    check(
        r#"
        (1⏎+⏎2)  ->  3
        max(⏎1,⏎2,⏎)  ->  2
        {⏎for k in ["p"] :⏎k⏎=> 1⏎}  ->  {"p":1}
        [{p = 1⏎⏎q: 2,}]  ->  [{"p":1,"q":2}]
        [{p = 1 +⏎2}]  ->  syntax: Invalid expression
        1 +⏎2  ->  syntax: Invalid expression
        "p⏎q"  ->  syntax: Unterminated template string"#,
    );
}

#[test]
fn malformed_text_is_refused() {
    check(
        r#"
        .5  ->  syntax: Invalid expression
        0x10  ->  syntax: Missing newline after argument or block
        "\a"  ->  syntax: Invalid escape sequence
        "\ud800"  ->  syntax: Invalid escape sequence
        {for = 1}  ->  syntax: Invalid 'for' expression
        1⏎a = 2  ->  syntax: Attribute redefined
        1⏎b { c = 1, d = 2 }  ->  syntax: Invalid single-argument block definition
        1⏎b "${c}" {}  ->  syntax: Invalid block label
        "%{ if true }p"  ->  syntax: Unexpected end of template
        <<END⏎p  ->  syntax: Unterminated heredoc
        some::thing()  ->  error: Call to unknown function"#,
    );
}

#[test]
fn templates() {
    check(
        r#"
        "${[1]}"  ->  [1]
        "${1.50}${true}"  ->  "1.5true"
        "p${[1]}"  ->  error: Invalid template interpolation value
        "p${u}"  ->  unknown string
        "p${split(",", u)}"  ->  unknown string
        "$${p} %%{q} $ %"  ->  "${p} %{q} $ %"
        "p  ${~ 1 ~} \n q"  ->  "p1q"
        "%{ for i, v in ["p", "q"] }${i}%{ if v == "p" }!%{ else }?%{ endif }%{ endfor }"  ->  "0!1?"
        "o\u0308" == "\u00f6"  ->  true"#,
    );
}

#[test]
fn heredocs() {
    check(
        r#"
        <<END⏎ p\n⏎ END  ->  " p\\n\n"
        <<-END⏎    p⏎⏎  q⏎END  ->  "  p\n\nq\n"
        <<-END⏎  p⏎${1}⏎END  ->  "  p\n1\n"
        <<-END⏎  ${"p\n q"}⏎  END  ->  "p\n q\n"
        <<-END⏎  %{ if true ~}⏎  p⏎  %{ endif ~}⏎END  ->  "  p\n""#,
    );
}

#[test]
fn columns_count_graphemes_on_lines_of_any_length() {
    for count in [0, 1, 247, 248, 249, 250, 251, 252, 253, 3000] {
        let mut sources = Sources::default();
        let filler = "o\u{308}".repeat(count);
        let body = sources
            .parse(
                "f",
                &format!("\u{feff}# {filler}\r\n/*{filler}*/ a = 1\r\nb = [\n]\n"),
            )
            .unwrap();
        assert_eq!(
            sources.range(body.attributes[0].name_span),
            format!("f:2,{}-{}", count + 6, count + 7)
        );
        assert_eq!(sources.range(body.attributes[1].value.span), "f:3,5-4,2");
    }
}

#[test]
fn references_are_the_free_names_with_their_literal_steps() {
    let mut sources = Sources::default();
    let body = sources
        .parse(
            "f",
            r#"a = [for v in v.all : try(v.p, w["k"][0][i].q) if false]"#,
        )
        .unwrap();
    let references = body.attributes[0].value.references();
    let texts: Vec<_> = references
        .iter()
        .map(|reference| sources.text(reference.span()))
        .collect();
    assert_eq!(texts, ["v.all", r#"w["k"][0]"#, "i"]);
}
