//! The input is a resource, with any comments. A record that is written into it must read back from
//! its text, and change neither its data nor its fingerprint.
#![no_main]

use krm_core::KubeObject;
use krm_core::host::generated::{Fingerprint, Origin, Record};
use krm_fuzz::{Data, known};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(mut resource) = KubeObject::parse(text) else {
        return;
    };
    if resource.name().is_empty()
        || resource.file().is_some()
        || known::has_unstable_key(resource.root())
    {
        return;
    }
    let data = Data::of(resource.root());
    if let Some(found) = Record::of(&resource) {
        found.data.locates_edits(&resource);
    }
    let record = Record {
        data: Fingerprint::of(&resource),
        origin: Origin::of(&resource, 7),
        step: Some("step@0a0b0c".to_owned()),
        is_draft: text.len() % 2 == 0,
    };
    record.write(&mut resource).unwrap();
    let written = resource.to_yaml().unwrap();
    let mut read = KubeObject::parse(written.as_str()).unwrap();
    assert_eq!(Data::of(read.root()), data, "{written:?}");
    assert_eq!(Fingerprint::of(&read), record.data, "{written:?}");
    assert_eq!(Record::of(&read), Some(record), "{written:?}");
    Record::erase(&mut read).unwrap();
    assert_eq!(Record::of(&read), None, "{written:?}");
});
