//! Anchors, aliases and merge keys.

use crate::{edited, node, removed, set};

const SHARED: &str = "a: &x\n  k: 1\nb: *x\nc:\n  !!merge <<: *x\n  own: 2\n";

#[test]
fn reads_follow_aliases_and_merges() {
    assert_eq!(
        node(SHARED),
        node("{a: {k: 1}, b: {k: 1}, c: {k: 1, own: 2}}")
    );
    assert_eq!(
        node("{k: own, <<: [{k: 1, j: first}, {j: second}]}"),
        node("{k: own, j: first}")
    );
    assert_eq!(node("'<<': {k: 1}").get("k"), None);
}

#[test]
fn an_alias_means_the_nearest_earlier_anchor() {
    assert_eq!(node("[&x 1, *x, &x 2, *x]"), node("[1, 1, 2, 2]"));
    assert_eq!(
        removed("- &x 1\n- *x\n- &x 2\n- *x\n", "[2]"),
        "- &x 1\n- *x\n- 2\n"
    );
}

#[test]
fn an_edit_changes_one_place() {
    assert_eq!(
        set(SHARED, "b.k", 5),
        SHARED.replace("b: *x\n", "b:\n  k: 5\n")
    );
    assert_eq!(set(SHARED, "c.k", 5), format!("{SHARED}  k: 5\n"));
    assert_eq!(
        set(SHARED, "a.k", 5),
        "a: &x\n  k: 5\nb:\n  k: 1\nc:\n  !!merge <<:\n    k: 1\n  own: 2\n"
    );
    assert_eq!(set("a: &x 1\nb: *x\n", "a", 2), "a: &x 2\nb: 1\n");
}

#[test]
fn an_equal_write_keeps_the_alias() {
    assert_eq!(set(SHARED, "b.k", 1), SHARED);
    assert_eq!(set(SHARED, "c.k", 1), SHARED);
}

#[test]
fn an_inherited_key_can_be_removed() {
    assert_eq!(
        removed("a: &x {k: 1, j: 2}\nc:\n  <<: *x\n  k: 3\n", "c.k"),
        "a: &x {k: 1, j: 2}\nc:\n  j: 2\n"
    );
}

#[test]
fn a_copy_does_not_repeat_an_anchor() {
    let text = edited("a: &x [1]\n", |root| {
        root.set_at("b", root.get("a").unwrap().to_node()).unwrap()
    });
    assert_eq!(text, "a: &x [1]\nb: [1]\n");
}

#[test]
fn no_new_alias_leads_from_one_item_to_another() {
    let text = edited("- {a: &x 1, b: *x}\n- {old: *x}\n", |root| {
        let alias = root.at("[0].b").unwrap().to_node();
        root.set_at("[1].new", alias).unwrap();
        root.as_sequence_mut().unwrap().keep_elements_apart();
    });
    assert_eq!(text, "- {a: &x 1, b: *x}\n- {old: *x, new: 1}\n");
}

#[test]
fn aliases_follow_a_shared_edit_and_no_earlier_one() {
    let mut document =
        krm_yaml::Document::parse("a: &a 1 # one\nb: &b {c: 1}\nd: *a\ne: *b\n").unwrap();
    document.root_mut().set_at("b.c", 2).unwrap();
    document
        .entry_mut()
        .edit_shared(|root| root.value_mut().set_at("a", 3))
        .unwrap()
        .unwrap();
    assert_eq!(document.root().at("d").unwrap().as_i64(), Some(3));
    assert_eq!(
        document.to_yaml().unwrap(),
        "a: &a 3 # one\nb: &b {c: 2}\nd: *a\ne: {c: 1}\n"
    );
}
