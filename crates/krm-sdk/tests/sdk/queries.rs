use krm_sdk::query::{FieldPath, LabelSelector};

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
