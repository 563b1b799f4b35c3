//! Reading and writing comments.

use crate::{edited, node};

#[test]
fn line_comments_are_found_beside_every_kind_of_value() {
    let root = node(
        "a: 1 # one\nb: | # two\n  # text\nc: &x # three\n- 1\nd: [1] # four\ne: # five\nf: \"# text\"\n",
    );
    let comments: Vec<_> = root
        .view()
        .entries()
        .map(|entry| entry.line_comment())
        .collect();
    assert_eq!(
        comments,
        [
            Some("# one"),
            Some("# two"),
            Some("# three"),
            Some("# four"),
            Some("# five"),
            None
        ]
    );
}

#[test]
fn head_comments_include_those_after_a_dash() {
    let root = node("- 1\n# above\n\n- # beside\n  # below\n  a: 1\n");
    assert_eq!(
        root.view()
            .entries()
            .last()
            .unwrap()
            .head_comment()
            .unwrap(),
        "# above\n# beside\n# below"
    );
}

#[test]
fn comments_can_be_set_and_removed() {
    let text = edited(
        "a: 1 # old\n\n# old\nb: >\n    x\n    y\nc: # old\n  - 1\n",
        |root| {
            root.entry_at_mut("a")
                .unwrap()
                .set_line_comment(Some("new\nline"));
            root.entry_at_mut("b")
                .unwrap()
                .set_head_comment(Some("one\n#two"));
            root.entry_at_mut("b")
                .unwrap()
                .set_line_comment(Some("beside"));
            root.entry_at_mut("c").unwrap().set_line_comment(None);
        },
    );
    assert_eq!(
        text,
        "a: 1 # new line\n\n# one\n#two\nb: > # beside\n    x\n    y\nc:\n  - 1\n"
    );
}

#[test]
fn an_entry_takes_its_comments_when_it_goes() {
    assert_eq!(
        crate::removed("a: 1\n\n# of b\nb: 2 # of b\n# of c\nc: 3\n", "b"),
        "a: 1\n# of c\nc: 3\n"
    );
}

#[test]
fn a_wrapped_flow_key_stays_readable_when_a_comment_moves_it() {
    for text in [
        "m: {a: 1,b\nc: 2,\nd: 3}",
        "m: {a: 1,b\n : 2,\nd: 3}",
        "m: {a: 1,'b\n c': 2,\nd: 3}",
    ] {
        let mut root = krm_yaml::Node::parse(text).unwrap();
        root.entry_at_mut("m.a")
            .unwrap()
            .set_line_comment(Some("new"));
        let written = root.to_yaml().unwrap();
        assert!(written.contains("a: 1, # new\n"), "{written}");
        assert_eq!(krm_yaml::Node::parse(written.as_str()).unwrap(), root);
    }
}

#[test]
fn an_escape_may_spell_a_word_whichever_parser_read_it() {
    for anchor in ["", "&a "] {
        let text = format!("plain: {anchor}word\nfile: |\n  \"\\u0073hop\"\n");
        let root = krm_yaml::Node::parse(text).unwrap();
        let may_have_it = |key| {
            root.view()
                .get(key)
                .unwrap()
                .may_have_word(&|text| text.contains("shop"))
        };
        assert!(may_have_it("file") && !may_have_it("plain"), "{anchor}");
    }
}
