//! The exact text after each kind of edit.

use krm_yaml::{Document, Entry, Node, Sequence};

use crate::{edited, node, removed, set};

#[test]
fn a_replaced_scalar_keeps_its_quotes_and_comment() {
    assert_eq!(
        set("a:   'x'  # note\n", "a", "it's"),
        "a:   'it''s'  # note\n"
    );
    assert_eq!(set("a: \"80\" # note\n", "a", 81), "a: 81 # note\n");
    assert_eq!(set("a: # note\nb: 1", "a", "x"), "a: x # note\nb: 1");
    assert_eq!(set("a: 1", "a", 2), "a: 2");
    assert_eq!(set("a: \"x\"# note\n", "a", 2), "a: 2 # note\n");
    assert_eq!(
        set("a: >- # note\n    old\nb: 1\n", "a", "new"),
        "a: >- # note\n  new\nb: 1\n"
    );
}

#[test]
fn an_equal_value_changes_nothing() {
    for (text, value) in [
        ("a: \"caf\\u00e9\"", Node::from("café")),
        ("a: ~", Node::null()),
        ("a: [ 1 ]", node("- 1")),
    ] {
        assert_eq!(set(text, "a", value), text);
    }
}

#[test]
fn new_entries_follow_their_siblings() {
    assert_eq!(
        set("a:\n    b: 1\n    # foot\nz: 1\n", "a.c.d[0]", 2),
        "a:\n    b: 1\n    c:\n      d:\n      - 2\n    # foot\nz: 1\n"
    );
    assert_eq!(
        set("a:\n  -   b: 1\n", "a[0].c", 2),
        "a:\n  -   b: 1\n      c: 2\n"
    );
    assert_eq!(
        set("a: 1\r\n", "b.c", "x\ny\n"),
        "a: 1\r\nb:\r\n  c: |\r\n    x\r\n    y\r\n"
    );
    assert_eq!(set("\u{feff}a: 1", "b", 2), "\u{feff}a: 1\nb: 2\n");
}

#[test]
fn null_and_empty_collections_are_filled_in_place() {
    for empty in ["", " null", " ~", " {}"] {
        assert_eq!(
            set(&format!("a:{empty} # note\nz: 1\n"), "a.b", 1),
            "a: # note\n  b: 1\nz: 1\n"
        );
    }
    assert_eq!(set("- []\n", "[0][0]", 1), "- - 1\n");
    assert_eq!(
        set("# only a comment\n", "a", 1),
        "# only a comment\na: 1\n"
    );
}

#[test]
fn an_emptied_collection_is_not_null() {
    assert_eq!(
        removed("a: # note\n  b: 1\nz: 1\n", "a.b"),
        "a: {} # note\nz: 1\n"
    );
    assert_eq!(removed("a:\n- 1\n", "a[0]"), "a: []\n");
}

#[test]
fn flow_stays_flow() {
    assert_eq!(
        set("a: { b: 1 }\n", "a.c", "x, y"),
        "a: { b: 1, c: \"x, y\" }\n"
    );
    assert_eq!(removed("a: [1, 2, 3]\n", "a[0]"), "a: [2, 3]\n");
    assert_eq!(
        set("a: [\n  x, # one\n  z # two\n]\n", "a[2]", "w"),
        "a: [\n  x, # one\n  z, # two\n  w\n]\n"
    );
    assert_eq!(
        set("a: {b: 1}\n", "a.c", node("d:\n- e f\n- g,h\n")),
        "a: {b: 1, c: {d: [e f, \"g,h\"]}}\n"
    );
}

#[test]
fn json_stays_json() {
    assert_eq!(
        set(r#"{"a":{"b":1}}"#, "a.c", node("d: [x, 0x10, ~]")),
        r#"{"a":{"b":1,"c":{"d":["x",16,null]}}}"#
    );
    assert_eq!(
        set("{\n    \"a\": {},\n    \"z\": 1\n}\n", "a.b.c", "x\n"),
        "{\n    \"a\": {\n        \"b\": {\n            \"c\": \"x\\n\"\n        }\n    },\n    \"z\": 1\n}\n"
    );
    assert_eq!(
        removed("{\n  \"a\": 1,\n  \"z\": 2\n}", "z"),
        "{\n  \"a\": 1\n}"
    );
}

#[test]
fn only_the_last_duplicate_survives_an_edit() {
    let text = "a: 1\nb: 0\na: 2\n";
    assert_eq!(node(text).get("a").unwrap().as_i64(), Some(2));
    assert_eq!(set(text, "a", 3), "b: 0\na: 3\n");
    assert_eq!(set(text, "a", 2), text);
    assert_eq!(set(text, "b", 1), "a: 1\nb: 1\na: 2\n");
    assert_eq!(removed(text, "a"), "b: 0\n");
}

#[test]
fn a_block_scalar_that_ends_the_file_keeps_its_value() {
    assert_eq!(set("a: |\n  x", "b", 1), "a: |-\n  x\nb: 1\n");
    assert_eq!(set("b: 0\na: |\n  x", "b", 1), "b: 1\na: |\n  x");
}

#[test]
fn a_block_scalar_does_not_swallow_a_new_neighbour() {
    assert_eq!(
        removed("a: |+\n  x\nb: 1\n\n    # deep\nc: 2\n", "b"),
        "a: |+\n  x\n# deep\nc: 2\n"
    );
}

#[test]
fn explicit_and_long_keys_work() {
    assert_eq!(set("? a\n: 1\n", "a", 2), "? a\n: 2\n");
    assert_eq!(
        set("? a\n: 1\n? b\nc: 2\n", "b", 3),
        "? a\n: 1\nb: 3\nc: 2\n"
    );
    let key = "k".repeat(2000);
    assert_eq!(set("", &key, 1), format!("? {key}\n: 1\n"));
}

#[test]
fn an_entry_moves_to_another_document_with_its_comments() {
    let moved = node("a:\n    # why\n    b: |2 # how\n       x\n")
        .remove_at("a.b")
        .unwrap();
    let text = edited("z: 1\n", |root| {
        root.as_mapping_mut().unwrap().insert_entry(0, moved)
    });
    assert_eq!(text, "# why\nb: |2 # how\n   x\nz: 1\n");
}

#[test]
fn comments_after_an_item_stay_with_it() {
    let text = edited("- a: 1\n  # of a\n# of b\n- b: 2\n", |root| {
        root.as_sequence_mut().unwrap().entries_mut().reverse()
    });
    assert_eq!(text, "# of b\n- b: 2\n- a: 1\n  # of a\n");
}

#[test]
fn a_heading_comment_outlives_the_first_field() {
    assert_eq!(removed("# licence\na: 1\nb: 2\n", "a"), "# licence\nb: 2\n");
    assert_eq!(
        removed("- # head\n  # more\n  a: 1\n  b: 2\n", "[0].a"),
        "- # head\n  # more\n  b: 2\n"
    );
    assert_eq!(
        removed("x:\n  # of a\n  a: 1\n  b: 2\n", "x.a"),
        "x:\n  b: 2\n"
    );
}

#[test]
fn a_failed_edit_names_the_field_and_changes_nothing() {
    let text = "a:\n  b: text\n";
    let unchanged = edited(text, |root| {
        assert_eq!(
            root.set_at("a.b.c", 1).unwrap_err().to_string(),
            "line 2, column 6: `a.b`: expected a map, found a string"
        );
        assert_eq!(
            root.set_at("new.list[1]", 1).unwrap_err().to_string(),
            "`new.list`: index 1 is past the end of a list of 0"
        );
    });
    assert_eq!(unchanged, text);
}

#[test]
fn a_clone_does_not_see_later_edits() {
    let mut original = node("a: {b: 1}");
    original.set_at("a.b", 2).unwrap();
    let copy = original.clone();
    original.set_at("a.b", 3).unwrap();
    assert_eq!(
        std::thread::spawn(move || copy.to_yaml().unwrap())
            .join()
            .unwrap(),
        "a: {b: 2}"
    );
}

#[test]
fn a_root_moves_into_a_list() {
    let root = krm_yaml::Document::parse("# head\na: |\n  x\n\n  y\n# foot\n")
        .unwrap()
        .into_entry();
    let list = Node::from(Sequence::from_iter([
        root,
        Entry::new(node("{\n  \"b\": 1\n}")),
    ]));
    assert_eq!(
        list.to_yaml().unwrap(),
        "# head\n- a: |\n    x\n\n    y\n  # foot\n- {\n    \"b\": 1\n  }\n"
    );
}

#[test]
fn long_collections_act_as_short_ones_do() {
    let list = node(&format!(
        "- &a [{}]\n- *a",
        (0..200).map(|n| format!("[{n}],")).collect::<String>()
    ));
    assert!((0..200).all(|n| list.at(&*format!("[1][{n}][0]")).unwrap().as_i64() == Some(n)));
    assert!(list.at("[0][200]").is_none());

    let keys: String = (0..200).map(|n| format!("k{n}: 0\n")).collect();
    for start in ["", "k7: 0\n", "<<: {k250: 0}\n"] {
        let (mut root, mut rng) = (node(&format!("{start}{keys}")), fastrand::Rng::with_seed(1));
        let mut expected: std::collections::BTreeMap<String, usize> = root.view().decode().unwrap();
        let map = root.as_mapping_mut().unwrap();
        for round in 0..5000 {
            let key = format!("k{}", rng.usize(..300));
            assert_eq!(
                map.get_mut(&key)
                    .map(|value| value.view().decode().unwrap()),
                expected.get(&key).copied()
            );
            expected.insert(key.clone(), round);
            let entry = krm_yaml::Entry::new(Node::encode(&round).unwrap()).with_key(&key);
            match rng.usize(..400) {
                0 => _ = (map.remove(&key), expected.remove(&key)),
                1 => map.insert_entry(0, entry),
                2 => map.insert_entry(usize::MAX, entry),
                _ => map.insert(&key, entry.into_value()),
            }
        }
        assert_eq!(
            node(&root.to_yaml().unwrap()),
            Node::encode(&expected).unwrap()
        );
    }
}

#[test]
fn a_key_that_is_long_once_escaped_reads_back() {
    let key = "\0".repeat(190);
    let text = edited("a: 1\n", |root| root.set_at([key.as_str()], 2).unwrap());
    assert_eq!(node(&text).get(&key).unwrap().as_i64(), Some(2));
}

#[test]
fn an_element_that_moves_to_column_0_does_not_end_the_document() {
    let text = "[a,--- b,\nc]";
    assert_eq!(
        node(&edited(text, crate::external::touch_everything)),
        node(text)
    );
}

#[test]
fn a_byte_order_mark_on_a_later_line_is_not_indentation() {
    let mut document = Document::parse("\n\u{feff} b: 2\n").unwrap();
    let mapping = document.root_mut().as_mapping_mut().unwrap();
    mapping.insert_entry(0, Entry::new(1).with_key("a"));
    assert_eq!(document.to_yaml().unwrap(), "\n\u{feff} a: 1\n b: 2\n");
}
