//! Files of several documents.

use krm_yaml::{Document, Node, Sequence, Stream};

use crate::node;

fn rearranged(text: &str, edit: impl FnOnce(&mut Vec<Document>)) -> String {
    let mut stream = Stream::parse(text).unwrap();
    edit(stream.documents_mut());
    stream.to_yaml().unwrap()
}

#[test]
fn separators_and_comment_only_parts_survive() {
    let texts = [
        "",
        "\n\n",
        "# c",
        "---",
        "\u{feff}# c\r\n---\r\na: 1\r\n--- # d\r\n# e\r\n---\r\nb: 2\r\n...\r\n# f\r\n",
        "a: 1\n...\n%YAML 1.2\n---\nb: 2",
    ];
    texts
        .into_iter()
        .for_each(|text| assert_eq!(rearranged(text, |_| {}), text));
    let stream = Stream::parse("a: 1\n---\n# none\n---\nnull\n").unwrap();
    assert_eq!(
        stream
            .documents()
            .iter()
            .map(Document::is_empty)
            .collect::<Vec<_>>(),
        [false, true, false]
    );
}

#[test]
fn the_licence_outlives_the_first_document() {
    assert_eq!(
        rearranged("# licence\n---\na: 1\n---\nb: 2\n", |all| drop(
            all.remove(0)
        )),
        "# licence\n---\nb: 2\n"
    );
    assert_eq!(
        rearranged("a: 1\n---\nb: 2\n", |all| drop(all.remove(0))),
        "b: 2\n"
    );
}

#[test]
fn separators_are_supplied() {
    assert_eq!(
        rearranged("a: |\r\n  x", |all| all.push(Document::new(node("b: 2\n")))),
        "a: |-\r\n  x\r\n---\r\nb: 2\r\n"
    );
    assert_eq!(
        rearranged("a: 1\n---\nb: 2", |all| all.reverse()),
        "b: 2\n---\na: 1\n"
    );
    assert_eq!(rearranged("", |all| all.push(Document::new(1))), "1\n");
}

#[test]
fn no_comment_is_lost_when_documents_become_a_list() {
    let entries = Stream::parse("# 1\n---\n# 2\na: 1\n---\n# 3\n---\nb: 2\n")
        .unwrap()
        .into_entries();
    assert_eq!(
        Node::from(Sequence::from_iter(entries)).to_yaml().unwrap(),
        "# 1\n# 2\n- a: 1\n# 3\n- b: 2\n"
    );
}

#[test]
fn writing_in_pieces_gives_the_same_text() {
    let mut document = Document::parse("- a: 1 # note\n".repeat(20_000)).unwrap();
    document.root_mut().set_at("[0].a", 2).unwrap();
    let mut written = Vec::new();
    document.write(&mut written).unwrap();
    assert_eq!(written, document.to_yaml().unwrap().as_bytes());
}
