//! The first line is a path, and the rest a document. Both kinds of path must read back what they write.
#![no_main]

use krm_fuzz::{Data, known};
use krm_sdk::query::{Editing, FieldPath};
use krm_yaml::{Node, Path};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (written, text) = input.split_once('\n').unwrap_or((input, ""));
    let (path, literal) = (Path::from(written), written.split(' ').collect::<Path>());
    for path in [&path, &literal] {
        assert_eq!(
            &Path::from(path.to_string().as_str()),
            path,
            "printed and read"
        );
    }
    let Ok(before) = Node::parse(text) else {
        return;
    };
    if known::has_unstable_key(before.view()) {
        return;
    }

    let mut root = before.clone();
    match root.set_at(&path, "new") {
        Ok(()) => assert_eq!(
            root.at(&path).and_then(|found| found.as_str()),
            Some("new"),
            "set and read"
        ),
        Err(_) => assert_eq!(root.to_yaml(), before.to_yaml(), "changed by a failure"),
    }

    let path = FieldPath::new(written);
    for editing in [
        Editing::new(),
        Editing::new().creating(true),
        Editing::new().creating(true).legacy(true),
    ] {
        let (mut root, mut places) = (before.clone(), Vec::new());
        let outcome = path.edit(&mut root, editing, |field, place| {
            places.push(Path::from(place.steps()));
            field.set("new");
            Ok(())
        });
        assert!(
            outcome.is_err() || !places.is_empty(),
            "a success without a field"
        );
        if outcome.is_err() {
            assert_eq!(root.to_yaml(), before.to_yaml(), "changed by a failure");
        } else if let Ok(after) = root.to_yaml() {
            let read = Node::parse(after.as_str())
                .unwrap_or_else(|error| panic!("unreadable: {error}\n{after:?}"));
            assert_eq!(
                Data::of(read.view()),
                Data::of(root.view()),
                "other data\n{after:?}"
            );
            if let Ok(found) = path.get(before.view()) {
                assert_eq!(
                    before.at(&places[0]),
                    Some(found),
                    "reading and editing reach other fields"
                );
                assert_eq!(
                    read.at(&places[0]).and_then(|found| found.as_str()),
                    Some("new"),
                    "edited and read"
                );
            }
        }
    }
});
