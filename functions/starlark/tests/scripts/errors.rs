use crate::{check, run};

#[test]
fn an_error_has_a_traceback_of_the_script_as_written() {
    let source = "def f(d):\n\twhile d:\n\t\treturn 'é'.strip() + d['absent']\nf({1: 2})";
    let expected = "Traceback (most recent call last):
  s:4:1: in <toplevel>
    f({1: 2})
    ^
  s:3:24: in f
    return 'é'.strip() + d['absent']
                         ^
error: s:3:24: Key `\"absent\"` was not found";
    assert_eq!(run(source), expected);
}

#[test]
fn fail_gives_its_own_message() {
    assert!(run("fail('no', 1.0, sep=': ')").ends_with(
        "s:1:1: in <toplevel>\n    fail('no', 1.0, sep=': ')\n    ^\nerror: fail: no: 1.0"
    ));
}

#[test]
fn static_errors_come_before_any_statement() {
    let undefined = run("print('ran')\nwhile False: x = absent");
    assert!(
        undefined.starts_with("s:2:18:") && undefined.contains("`absent` not found"),
        "{undefined}"
    );
    for broken in [
        "x = (",
        "x = 'a",
        "while x",
        "while True:\nx = 1",
        "x.",
        ")",
        "while True:\n  pass\nelse:\n  pass",
        "x %=",
    ] {
        let output = run(broken);
        assert!(
            output.contains("error: s:") && !output.contains("__krm"),
            "{output}"
        );
    }
}

#[test]
fn what_is_not_supported_loads_and_says_so() {
    check(
        "load('http.star', 'http')\nload('zipfile.star', 'ZipFile')",
        r#"
        http.get("http://127.0.0.1:1") !! http.star is not supported
        ZipFile("") !! zipfile.star is not supported
        ctx.open_api["definitions"] !! open_api is not supported
        ctx.environment => {}
        "#,
    );
    assert!(run("load('os.star', 'os')").contains("cannot load os.star"));
    assert!(run("load('re.star', 'os')").contains("`os`"));
}

#[test]
fn what_yaml_cannot_hold_names_its_place() {
    let append = |value: &str| {
        run(&format!(
            "x = []\nx.append(x)\nctx.resource_list['items'].append({{'a': [{value}]}})"
        ))
    };
    assert!(append("set()").ends_with("[0], at `a[0]`: YAML cannot hold a value of type set"));
    assert!(append("1 << 63").contains("9223372036854775808"));
    assert!(append("x").contains("contains itself"));
    assert!(append("{(1,): 2}").contains("tuple"));
    assert!(append("{5: 1, '5': 2}").contains("same text"));
}

#[test]
fn a_script_file_has_any_line_ends_and_is_utf_8_or_marked_utf_16() {
    use crate::bounds::failure;
    for end in ["\n", "\r\n", "\r", "  \r\n"] {
        assert!(
            failure(&format!("\u{feff}if True:{end}  fail('ran')"))
                .contains("s.star:2:3: in <toplevel>")
        );
    }
    assert!(failure(b"\xff\xfef\0a\0i\0l\0(\0)\0").contains("s.star:1:1: in <toplevel>"));
    assert!(failure(b"f\0a\0").contains("s.star: the text is UTF-16"));
    assert!(failure(b"x = 1\n# caf\xe9").contains("not valid UTF-8 on line 2"));
}

#[test]
fn items_that_are_no_list_fail_the_run() {
    for (source, advice) in [
        (r#"ctx.resource_list["items"] = None"#, "lack its `return`"),
        (r#"ctx.resource_list.pop("items")"#, "removed"),
        ("ctx.resource_list.clear()", "removed"),
        (r#"ctx.resource_list["items"] = {}"#, "of type dict"),
        (r#"ctx.resource_list["items"] = ''"#, "of type string"),
    ] {
        let output = crate::run(source);
        assert!(
            output.contains("error: ") && output.contains(advice),
            "{output}"
        );
    }
    assert_eq!(crate::run(r#"ctx.resource_list["items"] = []"#), "");
}
