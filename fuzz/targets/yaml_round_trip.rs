//! What parses prints back byte for byte, opened or not, and keeps its data when it is commented or moved.
//! Debug assertions are on, so the quick scanner is checked against the full parser too.
#![no_main]

use krm_fuzz::{Data, known};
use krm_yaml::{Document, Entry, Node, Sequence, Stream};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(mut stream) = Stream::parse(input) else {
        return;
    };
    let text = str::from_utf8(input).unwrap();
    assert_eq!(stream.to_yaml().unwrap(), text, "printed");
    if let Ok(document) = Document::parse(input) {
        assert_eq!(document.to_yaml().unwrap(), text, "printed as one document");
    }
    let data = data_of(&stream);
    stream
        .documents_mut()
        .iter_mut()
        .for_each(|document| visit(document.root_mut(), |_| {}));
    assert_eq!(stream.to_yaml().unwrap(), text, "opened");

    if stream
        .documents()
        .iter()
        .any(|each| known::has_unstable_key(each.root()))
    {
        return;
    }

    let mut list = Sequence::new();
    *list.entries_mut() = stream.clone().into_entries();
    // One more level may pass the limit.
    if let Ok(moved) = Node::from(list).to_yaml() {
        let read = Node::parse(moved.as_str())
            .unwrap_or_else(|error| panic!("moved: {error}\n{text:?}\n{moved:?}"));
        let filled = data
            .iter()
            .filter(|&data| *data != Data::Null)
            .cloned()
            .collect();
        assert_eq!(
            Data::of(read.view()),
            Data::List(filled),
            "moved\n{text:?}\n{moved:?}"
        );
    }

    for document in stream.documents_mut() {
        visit(document.root_mut(), |entry| {
            entry.set_line_comment(Some("new"))
        });
    }
    let after = stream.to_yaml().unwrap();
    let read = Stream::parse(after.as_str())
        .unwrap_or_else(|error| panic!("commented: {error}\n{text:?}\n{after:?}"));
    assert_eq!(data_of(&read), data, "commented\n{text:?}\n{after:?}");
});

fn data_of(stream: &Stream) -> Vec<Data> {
    stream
        .documents()
        .iter()
        .map(|document| Data::of(document.root()))
        .collect()
}

fn visit(node: &mut Node, edit: fn(&mut Entry)) {
    let entries = match node.view().is_mapping() {
        true => node.as_mapping_mut().map(|mapping| mapping.entries_mut()),
        false => node
            .as_sequence_mut()
            .map(|sequence| &mut sequence.entries_mut()[..]),
    };
    for entry in entries.into_iter().flatten() {
        edit(entry);
        visit(entry.value_mut(), edit);
    }
}
