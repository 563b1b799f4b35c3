use krm_sdk::query::{Editing, FieldPath, LabelSelector};

use crate::object;

#[test]
fn label_selectors_have_kubernetes_syntax() {
    let item = object("metadata: {labels: {a: x, n: '7', empty: ''}}");
    let holds = |text: &str| text.parse::<LabelSelector>().unwrap().matches_labels(&item);
    for text in [
        "",
        "a",
        "!b",
        "a = x",
        "a==x,n>6",
        "b!=x",
        "a in (y, x)",
        "a notin(y)",
        "empty=",
        "empty in ()",
        "n<8",
    ] {
        assert!(holds(text), "{text}");
    }
    for text in [
        "b",
        "!a",
        "a=y",
        "a,n>7",
        "a!=x",
        "b in (x)",
        "a notin (x)",
        "b=",
        "a>0",
    ] {
        assert!(!holds(text), "{text}");
    }
    for text in [
        ",", "a,", "a b", "a in x", "a in (x", "a>x", "!a=b", "=x", "a=b=c",
    ] {
        assert!(
            text.parse::<LabelSelector>()
                .unwrap_err()
                .to_string()
                .contains(&format!("\"{text}\"")),
            "{text}"
        );
    }
}

#[test]
fn a_field_path_names_one_field() {
    let item =
        object("{a.b: {'0': zero, '-': dash}, list: [{k: x.y, v: 1}, {k: x.y, v: 2}, last]}");
    let get = |path| {
        FieldPath::new(path)
            .get(item.root())
            .map_or_else(|error| error.to_string(), |node| format!("{node:?}"))
    };
    assert_eq!(get(r".a\.b.0"), "\"zero\"");
    assert_eq!(get("[a.b].-"), "\"dash\"");
    assert_eq!(get("list.[k=x.y].v"), "1");
    assert_eq!(get("list.-"), get("list.[=last]"));
    assert_eq!(
        get("list.3"),
        "index 3 specified but only 3 elements found, at `list`"
    );
    assert!(get("list[0]").contains("a part of its own"));
}

#[test]
fn a_field_path_has_a_limit() {
    let (mut item, editing) = (object("{}"), krm_sdk::query::Editing::new().creating(true));
    let error = FieldPath::new(&".a".repeat(256))
        .edit(item.root_mut(), editing, |_, _| Ok(()))
        .unwrap_err();
    assert!(error.reason.contains("255 parts at most"));
}

#[test]
fn an_edit_does_not_copy_the_map_that_it_changes() {
    let mut root = krm_sdk::yaml::Node::parse("{a: 1, b: 2}").unwrap();
    let address = root.as_mapping_mut().unwrap().entries().as_ptr();
    let edited = FieldPath::new("b").edit(&mut root, Editing::new(), |field, _| {
        field.set(3);
        Ok(())
    });
    assert_eq!(edited, Ok(()));
    assert_eq!(root.as_mapping_mut().unwrap().entries().as_ptr(), address);
}

#[test]
fn a_failed_edit_is_undone() {
    let text = "l:\n- {a: [1]} # one\n- a: ~\n- {}\n- a: '[1]'\n- &x {a: []}\n- *x\n- a: 5\n";
    let mut root = krm_sdk::yaml::Node::parse(text).unwrap();
    let creating = Editing::new().creating(true);
    let edited = FieldPath::new("l.*.a.0").edit(&mut root, creating, |field, _| {
        field.set("new");
        Ok(())
    });
    assert_eq!(edited.unwrap_err().reached.to_string(), "l[6].a");
    assert_eq!(root.to_yaml().unwrap(), text);
}

#[test]
fn a_quoted_key_in_brackets_is_that_key() {
    let root = krm_sdk::yaml::Node::parse("m: {a.b=c: {'0': [{k: v}]}}").unwrap();
    for path in [
        r#"m["a.b=c"]["0"].0.k"#,
        "m.['a.b=c'].0.[k=v].k",
        r#"["m"]['a.b=c'].0.0["k"]"#,
    ] {
        assert_eq!(
            FieldPath::new(path).get(root.view()).unwrap().text(),
            Some("v"),
            "{path}"
        );
    }
}
